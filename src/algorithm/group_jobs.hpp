// Steps that treat each group of a table alone. Both back ends compile them.
#pragma once

#include "algorithm/group_pass.hpp"

#include <variant>

namespace crossfoot::detail {

/// The group that row `row` of a job stands for: `ids[row]`, or `row` if there are no ids.
CROSSFOOT_INLINE std::size_t group_at(id_ref const& ids, std::size_t row) noexcept {
  return ids.data != nullptr ? ids.stored(row) : row;
}

/// Adds each group of `from` to a group of `to` that no other is added to. The window of `to`
/// covers that of `from`.
struct merge_digits {
  digit_table from;
  digit_table to;
  id_ref ids;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    std::size_t const group = group_at(ids, row);
    for (int i = 0; i < from.window.count; ++i) {
      to.add_at(group, from.words[i * from.stride + row], 64 * (from.window.first + i),
                plain_add{});
    }
    if (from.specials != nullptr) to.specials[group] |= from.specials[row];
  }
};

/// Multiplies each sum by a factor below 2^63.
struct multiply_digits {
  digit_table table;
  std::uint64_t factor;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t group) const noexcept {
    int128 carry = 0;
    for (int i = 0; i < table.window.count; ++i) {
      std::uint64_t& word = table.words[i * table.stride + group];
      int128 const product = int128{static_cast<std::int64_t>(word)} * factor + carry;
      word = static_cast<std::uint64_t>(product);
      carry = (product - static_cast<std::int64_t>(word)) >> 64;
    }
  }
};

/// Writes each sum, which has at most `Capacity` words.
template <int Capacity>
struct finish_total {
  digit_table table;
  id_ref order;
  output_ref out;
  int unit;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    total_value<Capacity> total;
    table.read(group_at(order, row), total);
    return out.store_total(row, total, unit);
  }
};

using group_job = std::variant<merge_digits, multiply_digits, finish_total<3>>;

}  // namespace crossfoot::detail
