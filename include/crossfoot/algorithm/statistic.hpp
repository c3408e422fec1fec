// What to compute from a column, for all its rows or for each group.
#pragma once

#include <crossfoot/algorithm/column_view.hpp>

namespace crossfoot {
namespace detail {

enum class statistic_id : std::uint8_t {
  count,
  sum,
  abs_sum,
  dot,
  min,
  max,
  argmin,
  argmax,
  mean,
  variance,
  population_variance,
  stddev,
  population_stddev,
};

}  // namespace detail

/// One of the constants or results in `stat`.
struct statistic {
  detail::statistic_id id;
  std::optional<type> result{};
  std::optional<int> scale{};
  rounding mode = rounding::exact;

  /// The same statistic in another type: another float, or another width of the same scale.
  [[nodiscard]] constexpr statistic as(type wanted) const noexcept {
    statistic changed = *this;
    changed.result = wanted;
    return changed;
  }

  friend constexpr bool operator==(statistic const&, statistic const&) noexcept = default;
};

namespace detail {

/// A statistic that divides, and so has to round.
struct ratio_statistic {
  statistic_id id;

  /// Of floats, and of integers if `as` names a float: rounded to nearest even.
  constexpr statistic operator()() const noexcept { return {id}; }

  /// Of fixed-point values and integers: 128 bits at `scale`.
  constexpr statistic operator()(int scale, rounding mode) const noexcept {
    return {id, {}, scale, mode};
  }
};

}  // namespace detail

/// Null rows count toward none of these. Each is exact, or rounded once at the very end.
namespace stat {

/// As int64.
inline constexpr statistic count{detail::statistic_id::count};
/// As `crossfoot::sum`.
inline constexpr statistic sum{detail::statistic_id::sum};
inline constexpr statistic abs_sum{detail::statistic_id::abs_sum};
/// The sum of the exact products of two columns, at the sum of their scales. If either is `double`,
/// so is the result.
inline constexpr statistic dot{detail::statistic_id::dot};

// Null with no rows. -0 is less than +0, and a NaN wins both ways.
inline constexpr statistic min{detail::statistic_id::min};
inline constexpr statistic max{detail::statistic_id::max};
// The lowest row that has that value, as int64.
inline constexpr statistic argmin{detail::statistic_id::argmin};
inline constexpr statistic argmax{detail::statistic_id::argmax};

// Call these: `mean()` for floats, and otherwise `mean(scale, mode)`. They are null with no rows,
// and the sample statistics, which divide by n - 1, also with one.
inline constexpr detail::ratio_statistic mean{detail::statistic_id::mean};
inline constexpr detail::ratio_statistic variance{detail::statistic_id::variance};
inline constexpr detail::ratio_statistic stddev{detail::statistic_id::stddev};
inline constexpr detail::ratio_statistic population_variance{
    detail::statistic_id::population_variance};
inline constexpr detail::ratio_statistic population_stddev{detail::statistic_id::population_stddev};

}  // namespace stat

/// A statistic of a column, or `stat::dot` of two.
struct aggregate {
  aggregate(column_view const& values, statistic const& what) : values{values}, what{what} {}
  aggregate(column_view const& values, column_view const& factors, statistic const& what)
      : values{values}, factors{factors}, what{what} {}

  column_view values;
  std::optional<column_view> factors;
  statistic what;
};

}  // namespace crossfoot
