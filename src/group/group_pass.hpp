// One pass over a batch of rows that adds each to the sums of its group.
#pragma once

#include "core/backend.hpp"
#include "core/id_ref.hpp"
#include "statistic/measure.hpp"

#include <span>

namespace crossfoot::detail {

/// The sizes of some terms that are not zero: positions for floats, and otherwise bits with a sign.
struct term_sizes {
  int lowest = 0;
  int highest = -1;

  [[nodiscard]] bool empty() const noexcept { return highest < lowest; }
};

/// Flags for the rows that a pass left out.
using pass_report = std::uint64_t;
inline constexpr pass_report met_bad_id = 1;
inline constexpr pass_report met_invalid_value = 2;
inline constexpr pass_report noted_outlier = 4;
inline constexpr pass_report missed_window = 8;  ///< Only until `outlier_map::note`.

/// Where a pass left floats out, because they lie outside the window of their table.
struct outlier_map {
  /// The rows of one bit. A warp's tile lies within them.
  static constexpr std::size_t span = 128;

  std::uint32_t* bits = nullptr;

  /// Notes the span of `row` if `flags` has `missed_window`, which then becomes `noted_outlier`.
  template <class Flags>
  CROSSFOOT_INLINE void note(std::size_t row, Flags& flags) const noexcept {
    if ((flags & missed_window) == 0) return;
    set_bit(bits, row / span);
    flags = (flags ^ missed_window) | noted_outlier;
  }
};

/// A measure that is a sum, and not an extreme.
struct measure_pass {
  measure_kind kind;
  input_ref values;
  input_ref factors;  ///< For a product.
  digit_table table;
  term_sizes typical;    ///< Only speed depends on this, but the table's window covers it.
  outlier_map outliers;  ///< All measures of a pass share it.

  [[nodiscard]] CROSSFOOT_INLINE bool floating() const noexcept {
    return values.floating && kind != measure_kind::count;
  }

  /// Calls `use` with the term of a row, unless that is null. The measure is no count.
  template <bool Floating, class Use>
  CROSSFOOT_INLINE void with_term(std::size_t row, Use use) const noexcept {
    if (!values.validity[row]) return;
    auto const term = values.term<Floating>(row);
    if (kind == measure_kind::sum) return use(term);
    if (kind == measure_kind::abs_sum) return use(absolute_if(term, true));
    if (factors.validity[row]) use(term * factors.term<Floating>(row));
  }
};

struct group_pass {
  id_ref ids;
  std::size_t rows;
  std::size_t groups;
  std::span<measure_pass const> measures;
};

// Adds up to 2^30 resident rows to their groups. Waits.
[[nodiscard]] pass_report add_to_groups(cpu_backend& on, group_pass const& pass);
[[nodiscard]] pass_report add_to_groups(gpu_backend& on, group_pass const& pass);

/// The part of that for ids that are runs. Sets flags in `*report`, and does not wait.
void add_to_runs(gpu_backend& on, group_pass const& pass, measure_pass const& measure,
                 std::uint64_t* report);

}  // namespace crossfoot::detail
