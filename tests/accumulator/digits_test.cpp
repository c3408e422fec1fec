// Signed digits at the edges of their words, which random rows seldom reach.
#include <crossfoot/accumulator/running_sum.hpp>

#include "support/columns.hpp"

namespace crossfoot::test {
namespace {

/// Every sum whose three digits from `first` on are at or beside zero or the ends of their range.
template <class State>
std::vector<State> edge_sums(int first) {
  std::vector<State> sums(1);
  for (int word = first; word < first + 3; ++word) {
    std::size_t const count = sums.size();
    for (std::int64_t const digit : {INT64_MIN, INT64_MIN + 1, -1L, 1L, INT64_MAX}) {
      for (std::size_t i = 0; i < count; ++i) {
        State sum = sums[i];
        sum.words[word] = static_cast<std::uint64_t>(digit);
        sums.push_back(sum);
      }
    }
  }
  return sums;
}

template <class State>
big value_of(State const& sum) {
  big value = 0;
  for (int i = State::word_count; i-- > 0;)
    value = value * power(2, 64) + static_cast<std::int64_t>(sum.words[i]);
  return value;
}

TEST(Digits, MergeCarriesAndBorrowsThroughEveryWord) {
  auto const sums = edge_sums<detail::exact_sum<4>>(0);
  for (auto const& a : sums) {
    for (auto const& b : sums) {
      auto sum = a, difference = a;
      sum.merge(b);
      difference.merge(b, true);
      ASSERT_EQ(value_of(sum), value_of(a) + value_of(b));
      ASSERT_EQ(value_of(difference), value_of(a) - value_of(b));
    }
  }
}

TEST(Digits, ARunningSumFollowsCarriesIntoAndOutOfEmptyWords) {
  constexpr int first = 16;
  for (auto const& opening : edge_sums<detail::sum_state<double>>(first)) {
    for (int const position : {0, 64 * first - 1, 64 * first, 64 * first + 63, 64 * first + 128}) {
      detail::running_sum<double> sum{opening};
      big total = value_of(opening);
      for (double const units : {1, -2, 1, 2048}) {
        double const row = std::ldexp(units, position - 1074);
        sum.add(detail::to_term(row));
        total += subnormal_units(row);
        ASSERT_EQ(scalar{sum.rounded<double>()}, expected(exact{total}, type::float64()));
        ASSERT_EQ(scalar{sum.rounded<float>()}, expected(exact{total}, type::float32()));
      }
      sum.clear();
      sum.add(detail::to_term(1e-300));
      ASSERT_EQ(sum.rounded<double>(), 1e-300);
    }
  }
}

}  // namespace
}  // namespace crossfoot::test
