// Many host threads at once, through one executor and through several.
#include <crossfoot/crossfoot.hpp>

#include "support/columns.hpp"

#include <future>

#ifdef CROSSFOOT_HAS_CUDA
#include <cuda_runtime.h>
#endif

namespace crossfoot::test {
namespace {

constexpr std::size_t groups = 5000;

/// A column of doubles that no other thread has, and its right totals.
struct ledger {
  ledger(std::size_t rows, std::size_t seed) {
    std::mt19937_64 random{seed};
    std::vector<big> sums(groups);
    big total;
    for (std::size_t row = 0; row < rows; ++row) {
      // Whole numbers of up to 100 bits, which no double holds the sum of.
      auto const digits = static_cast<std::int64_t>(random()) >> 11;
      int const shift = static_cast<int>(random() % 48);
      values.push_back(std::ldexp(static_cast<double>(digits), shift));
      keys.push_back(static_cast<std::int64_t>(row < groups ? row : random() % groups) << 40);
      big const exact_value = big{digits} * (big{1} << shift);
      sums[keys.back() >> 40] += exact_value;
      total += exact_value;
    }
    auto const nearest = [](big const& sum) {
      return expected({sum}, type::float64(), 1).value().as<double>();
    };
    right_total = nearest(total);
    for (big const& sum : sums) right_sums.push_back(nearest(sum));
  }

  void check(executor const& on) const {
    std::vector<double> totals(values.size());
    for (int round = 0; round < 4; ++round) {
      EXPECT_EQ(sum(on, values), right_total);
      inclusive_scan(on, values, totals);
      EXPECT_EQ(totals.back(), right_total);
      EXPECT_EQ(group_by(on, {keys}, {{values, stat::sum}}).result(0).to_host<double>(),
                right_sums);
    }
  }

  std::vector<double> values;
  std::vector<std::int64_t> keys;
  double right_total = 0;
  std::vector<double> right_sums;
};

/// The longest columns reach a GPU through its pinned buffers.
void check_at_once(std::function<void(ledger const&)> const& check) {
  std::vector<ledger> ledgers;
  for (std::size_t i = 0; i < 8; ++i) ledgers.emplace_back(i < 3 ? 300'000 + i : groups * i, i);
  std::vector<std::future<void>> threads;
  threads.reserve(ledgers.size());
  for (ledger const& one : ledgers)
    threads.push_back(std::async(std::launch::async, check, std::cref(one)));
  for (auto& thread : threads) thread.get();
}

class Threads : public BackendTest {};
CROSSFOOT_ON_BOTH(Threads);

TEST_P(Threads, ShareOneExecutor) {
  check_at_once([on = plain()](ledger const& mine) { mine.check(on); });
}

#ifdef CROSSFOOT_HAS_CUDA

class ThreadsOnGpu : public GpuTest {};

TEST_F(ThreadsOnGpu, EachHasAStreamAndAllShareAPool) {
  check_at_once([](ledger const& mine) {
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    mine.check(gpu{stream, the_gpu().pool()});
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  });
}

#endif

}  // namespace
}  // namespace crossfoot::test
