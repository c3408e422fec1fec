// Jobs that find and merge each group's minimum or maximum.
#pragma once

#include "core/id_ref.hpp"
#include "statistic/measure.hpp"

namespace crossfoot::detail {

/// Leaves in `best[group]` one more than the row of the group's extreme. Holding the row and not
/// the value lets one 32-bit compare-and-swap serve every width. Fails on an invalid value or id.
///
/// It visits chunks of rows in a scattered order: in a sorted column every row would otherwise be a
/// new best, and all threads would queue on one word.
struct offer_extremes {
  static constexpr std::size_t chunk_rows = 1024;

  id_ref ids;
  input_ref values;
  extreme_order<int128> order;
  std::size_t rows;
  std::uint32_t* best;
  std::uint32_t chunk_mask;  ///< The number of chunks, which is a power of two, less one.
  std::uint32_t chunks_done = 0;
  int128* bounds = nullptr;  ///< If given, for each group a key that no winner exceeds.

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t index) const noexcept {
    std::size_t const row = row_at(index);
    if (row >= rows) return errc::none;
    int128 const value = values.coefficient(row);
    std::uint32_t const group = ids.group(row);
    if (group == id_ref::none) return errc::bad_argument;
    if (!values.validity[row]) return errc::none;
    if (!values.range.holds(value)) return errc::invalid_value;
    if (bounds == nullptr || order.key(value) <= bounds[group])
      offer({to_wide(value), row + 1}, best + group);
    return errc::none;
  }

  CROSSFOOT_INLINE void offer(extreme_row const& mine, std::uint32_t* word) const noexcept {
    auto const beats = [&](std::uint32_t other) {
      return other == 0 || order.beats(mine, {to_wide(values.coefficient(other - 1)), other});
    };
    if (!beats(load_cached(word))) return;
    atomic_word<std::uint32_t> const shared{*word};
    auto const row_after = static_cast<std::uint32_t>(mine.row_after);
    for (std::uint32_t seen = shared.load(relaxed); beats(seen);) {
      if (shared.compare_exchange_strong(seen, row_after, relaxed)) return;
    }
  }

 private:
  [[nodiscard]] CROSSFOOT_INLINE std::size_t row_at(std::size_t index) const noexcept {
    std::uint32_t const step =
        static_cast<std::uint32_t>(std::uint64_t{chunk_mask} * 0x9e3779b9 >> 32) | 1;
    auto const chunk = static_cast<std::uint32_t>(chunks_done + index / chunk_rows);
    return (chunk * step & chunk_mask) * chunk_rows + index % chunk_rows;
  }
};

/// Sets each group's bound from its best row so far. Most rows then lose to a small table, with no
/// read from far back in the column.
struct write_bounds {
  offer_extremes offers;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t group) const noexcept {
    std::uint32_t const row_after = offers.best[group];
    offers.bounds[group] = row_after == 0
                               ? static_cast<int128>(~uint128{0} >> 1)
                               : offers.order.key(offers.values.coefficient(row_after - 1));
  }
};

/// Offers each group a candidate whose rows count from `first_row`: the row of `values` that
/// `offer_extremes` left in `best`, or with no `best` the one in `from`.
struct merge_extremes {
  std::uint32_t const* best;
  input_ref values;
  extreme_table from;
  std::size_t first_row;
  extreme_order<int128> order;
  extreme_table to;
  id_ref ids;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    extreme_row candidate = best != nullptr ? extreme_row{{}, best[row]} : from[row];
    if (candidate.row_after == 0) return;
    if (best != nullptr) candidate.bits = to_wide(values.coefficient(candidate.row_after - 1));
    candidate.row_after += first_row;
    if (order.beats(candidate, to[ids[row]])) to.set(ids[row], candidate);
  }
};

struct multiply_extremes {
  extreme_table table;
  std::uint64_t factor;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t group) const noexcept {
    extreme_row best = table[group];
    multiply_in_place(best.bits, factor);
    table.set(group, best);
  }
};

}  // namespace crossfoot::detail
