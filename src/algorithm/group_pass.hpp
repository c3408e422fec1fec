// One pass over a batch of rows that adds each to the sums of its group.
#pragma once

#include <crossfoot/accumulator/digit_table.hpp>

#include "algorithm/column_ref.hpp"

#include <span>

namespace crossfoot::detail {

/// What a row contributes to its group.
enum class measure_kind : std::uint8_t { count, sum, abs_sum };

/// A column of group ids.
struct id_ref {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  void const* data = nullptr;
  bitmap validity;
  int width = 0;
  std::uint32_t limit = 0;  ///< Ids lie below this, which is also the group of a null id.

  id_ref() = default;

  id_ref(column_view const& ids, std::size_t limit) noexcept
      : data{first_row(ids)},
        validity{ids.validity(), ids.offset()},
        width{static_cast<int>(ids.type().size())},
        limit{static_cast<std::uint32_t>(limit)} {}

  /// An id in 32 bits: 2^31 or more if it is negative or that large.
  template <class Unsigned>
  [[nodiscard]] CROSSFOOT_INLINE static std::uint32_t narrow(Unsigned id) noexcept {
    return static_cast<std::uint32_t>(lesser<std::uint64_t>(id, none));
  }

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t stored(std::size_t row) const noexcept {
    return width == 4 ? load_row<std::uint32_t>(data, row)
                      : narrow(load_row<std::uint64_t>(data, row));
  }

  /// The group of a row whose stored id is `id`, or `none` if that is out of range.
  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t group(std::size_t row,
                                                     std::uint32_t id) const noexcept {
    if (!validity[row]) return limit;
    return id < limit ? id : none;
  }
};

struct measure_pass {
  measure_kind kind;
  input_ref values;
  digit_table table;
};

struct group_pass {
  id_ref ids;
  std::size_t rows;
  std::size_t groups;
  std::span<measure_pass const> measures;
};

/// Flags for the rows that a pass left out.
using pass_report = std::uint64_t;
inline constexpr pass_report met_bad_id = 1;
inline constexpr pass_report met_invalid_value = 2;

using fixed_term = term_t<int128>;

}  // namespace crossfoot::detail
