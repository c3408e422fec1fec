// Exact statistics of whole columns. `stat` defines each of them.
#pragma once

#include <crossfoot/accumulator/product.hpp>
#include <crossfoot/algorithm/statistic.hpp>
#include <crossfoot/algorithm/sum.hpp>

#include <vector>

namespace crossfoot {

/// One result for each aggregate. The columns have one length, and host data reaches a GPU once.
///
/// Waits. Throws if a value is invalid, naming its row, or if a result does not fit its type.
[[nodiscard]] std::vector<scalar> summarize(executor const& on,
                                            std::vector<aggregate> const& aggregates);

/// A minimum or maximum, and the lowest row that has it.
template <class T>
struct extreme {
  T value;
  std::size_t index;
};

namespace detail {

template <class T>
std::optional<T> summarize_as(executor const& on, aggregate const& asked) {
  scalar const result = summarize(on, {asked}).front();
  return result.is_null() ? std::nullopt : std::optional{result.as<T>()};
}

template <class Range>
auto find_extreme(executor const& on, Range const& values, statistic value, statistic index) {
  using found = extreme<range_value_t<Range const>>;
  std::vector<scalar> const both = summarize(on, {{values, value}, {values, index}});
  if (both[0].is_null()) return std::optional<found>{};
  return std::optional{found{both[0].as<decltype(found::value)>(),
                             static_cast<std::size_t>(both[1].as<std::int64_t>())}};
}

}  // namespace detail

/// The rows that are not null.
[[nodiscard]] inline std::size_t count(executor const& on, column_view const& values) {
  return static_cast<std::size_t>(*detail::summarize_as<std::int64_t>(on, {values, stat::count}));
}

template <detail::number_range Range>
[[nodiscard]] auto min(executor const& on, Range const& values) {
  return detail::find_extreme(on, values, stat::min, stat::argmin);
}

template <detail::number_range Range>
[[nodiscard]] auto max(executor const& on, Range const& values) {
  return detail::find_extreme(on, values, stat::max, stat::argmax);
}

template <detail::number_range A, detail::number_range B>
[[nodiscard]] auto dot(executor const& on, A const& a, B const& b) {
  using result = typename detail::dot_of<detail::total_t<void, A>, detail::total_t<void, B>>::type;
  return *detail::summarize_as<result>(on, {a, b, stat::dot});
}

// `mean(on, floats)`, `mean<double>(on, floats)` and `mean<Scale>(on, values, mode)`, and the same
// for the others. Each returns an optional, which is empty where there are too few rows.
#define CROSSFOOT_RATIO(name)                                                                 \
  template <class Result = void, detail::number_range Range>                                  \
  [[nodiscard]] auto name(executor const& on, Range const& values) {                          \
    using result = detail::total_t<Result, Range>;                                            \
    static_assert(detail::binary_float<result>,                                               \
                  "crossfoot: this rounds, so write " #name "<Scale>(on, values, rounding)"); \
    return detail::summarize_as<result>(on, {values, stat::name().as(type::of<result>())});   \
  }                                                                                           \
  template <int Scale, detail::number_range Range>                                            \
  [[nodiscard]] auto name(executor const& on, Range const& values, rounding mode) {           \
    using result = fixed<int128, detail::total_t<void, Range>::radix, Scale>;                 \
    return detail::summarize_as<result>(on, {values, stat::name(Scale, mode)});               \
  }
CROSSFOOT_RATIO(mean)
CROSSFOOT_RATIO(variance)
CROSSFOOT_RATIO(stddev)
CROSSFOOT_RATIO(population_variance)
CROSSFOOT_RATIO(population_stddev)
#undef CROSSFOOT_RATIO

}  // namespace crossfoot
