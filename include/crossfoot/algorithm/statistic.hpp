// What to compute from a column, for all its rows or for each group.
#pragma once

#include <crossfoot/algorithm/column_view.hpp>

namespace crossfoot {
namespace detail {
enum class statistic_id : std::uint8_t { count, sum, abs_sum };
}

/// One of the constants or results in `stat`.
struct statistic {
  detail::statistic_id id;
  std::optional<type> result{};

  /// The same statistic in another type: another float, or another width of the same scale.
  [[nodiscard]] constexpr statistic as(type wanted) const noexcept {
    statistic changed = *this;
    changed.result = wanted;
    return changed;
  }
};

/// Null rows count toward none of these.
namespace stat {

/// As int64.
inline constexpr statistic count{detail::statistic_id::count};
/// As `crossfoot::sum`.
inline constexpr statistic sum{detail::statistic_id::sum};
inline constexpr statistic abs_sum{detail::statistic_id::abs_sum};

}  // namespace stat

/// A statistic of a column.
struct aggregate {
  aggregate(column_view const& values, statistic const& what) : values{values}, what{what} {}

  column_view values;
  statistic what;
};

}  // namespace crossfoot
