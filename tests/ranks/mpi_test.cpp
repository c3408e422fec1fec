// Run under mpiexec, with any number of ranks up to 256.
#include <crossfoot/accumulator/lanes.hpp>

#include "accumulator/lanes_samples.hpp"

#include <mpi.h>

namespace crossfoot::test {
namespace {

class Mpi : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    // Every rank draws the parts of all ranks, so all need one seed.
    setenv("RC_PARAMS", "seed=20261225 max_success=25 noshrink=1", 1);
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }

  static void TearDownTestSuite() { MPI_Finalize(); }

  template <class T>
  static void all_reduce(std::vector<accumulator<T>>& totals) {
    std::vector<std::int64_t> lanes(totals.size() * lane_count<T>);
    to_lanes(totals.data(), totals.size(), lanes.data());
    MPI_Allreduce(MPI_IN_PLACE, lanes.data(), static_cast<int>(lanes.size()), MPI_INT64_T, MPI_SUM,
                  MPI_COMM_WORLD);
    from_lanes(lanes.data(), totals.size(), totals.data());
  }

  static inline int rank = 0, ranks = 0;
};

/// A launcher from another MPI would start ranks that are each alone, and all else would pass.
TEST_F(Mpi, HasTheRanksThatWereStarted) {
  char const* const started = std::getenv("CROSSFOOT_TEST_RANKS");
  if (started == nullptr) GTEST_SKIP() << "CROSSFOOT_TEST_RANKS is not set";
  EXPECT_EQ(std::to_string(ranks), started);
}

TEST_F(Mpi, IntegerAllReduceGivesEveryRankTheExactSums) {
  property([] {
    for_each_kind([]<class T>(T) {
      std::vector<accumulator<T>> totals(any_between(1, 4));
      std::vector<known_sum> wanted(totals.size());
      for (std::size_t i = 0; i < totals.size(); ++i) {
        for (int owner = 0; owner < ranks; ++owner) {
          auto const [total, known] = any_sum<T>(56);
          if (owner == rank) totals[i] = total;
          wanted[i] += known;
        }
      }
      all_reduce(totals);
      for (std::size_t i = 0; i < totals.size(); ++i)
        RC_ASSERT(contents_of(totals[i]) == wanted[i]);
    });
  });
}

TEST_F(Mpi, TooManyRowsSpoilOnlyTheirOwnTotal) {
  std::vector<accumulator<std::int64_t>> totals(2);
  for (auto& total : totals) total -= 3;
  for (int i = 0; i < 63; ++i) totals[0] += totals[0];
  all_reduce(totals);
  known_sum const row{-3, {1, 0, 0, 0}};
  EXPECT_EQ(contents_of(totals[0]), ranks == 1 ? row.times(power(2, 63)) : one_undefined_row);
  EXPECT_EQ(contents_of(totals[1]), row.times(ranks));
}

}  // namespace
}  // namespace crossfoot::test
