// Steps that check, copy or probe each row of a column. Both back ends compile them.
#pragma once

#include <crossfoot/accumulator/extreme.hpp>

#include "algorithm/atomics.hpp"
#include "algorithm/close_key_jobs.hpp"
#include "algorithm/group_pass.hpp"
#include "algorithm/key_jobs.hpp"
#include "algorithm/run_jobs.hpp"

#include <variant>

namespace crossfoot::detail {

/// Fails on an invalid value. Fast paths only notice that there is one; this finds its row.
struct find_invalid {
  input_ref values;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    bool const good = !values.validity[row] || values.range.holds(values.coefficient(row));
    return good ? errc::none : errc::invalid_value;
  }
};

/// Adds to `*total` the rows that are not null among a job's 4096.
struct count_present {
  static constexpr std::size_t span = 4096;

  bitmap validity;
  std::size_t rows;
  std::uint32_t* total;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    std::uint32_t present = 0;
    for (std::size_t row = index * span; row < lesser(rows, (index + 1) * span); row += 8) {
      present +=
          count_ones(validity.bits(row, static_cast<unsigned>(lesser<std::size_t>(rows - row, 8))));
    }
    fetch_add(total, present);
  }
};

/// Fails on an id that is out of range.
struct find_bad_id {
  id_ref ids;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    return ids.group(row) == id_ref::none ? errc::bad_argument : errc::none;
  }
};

/// Writes multiples of `step` from 0, and null from row `first_null` on.
struct write_steps {
  output_ref out;
  std::size_t step;
  std::size_t first_null;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    out.store(row, wide<1>{row * step});
    if (row >= first_null) out.store_null(row);
  }
};

/// Writes each row's group.
struct write_groups {
  id_ref ids;
  output_ref out;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    out.put(row, ids.group(row));
  }
};

/// Writes `values[ids[row]]`. Fails on an id that is out of range.
struct gather_rows {
  input_ref values;
  id_ref ids;
  output_ref out;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    std::uint32_t const from = ids.group(row);
    if (from == id_ref::none) return errc::bad_argument;
    if (from == ids.limit) return out.store_null(row);
    out.copy(row, values, from);
    return errc::none;
  }
};

/// Finds the `term_sizes` of every `stride`-th row. It leaves the complement of the lowest and one
/// more than the highest, so that both start at zero and only rise.
struct probe_sizes {
  measure_pass measure;
  std::size_t stride;
  std::uint32_t* sizes;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    auto const note = [&]<class Term>(Term const& term) {
      if (is_zero(term.value)) return;
      auto const size = static_cast<std::uint32_t>(
          Term::floating ? term.position : bit_width(magnitude(term.value)) + 1);
      raise_to(sizes, ~size);
      raise_to(sizes + 1, size + 1);
    };
    measure.floating() ? measure.with_term<true>(index * stride, note)
                       : measure.with_term<false>(index * stride, note);
  }
};

/// Leaves in `best[group]` one more than the row of the group's extreme. Holding the row and not
/// the value lets one 32-bit compare-and-swap serve every width. Fails on an invalid value.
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

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t index) const noexcept {
    std::uint32_t const step =
        static_cast<std::uint32_t>(std::uint64_t{chunk_mask} * 0x9e3779b9 >> 32) | 1;
    std::size_t const row =
        (index / chunk_rows * step & chunk_mask) * chunk_rows + index % chunk_rows;
    if (row >= rows || !values.validity[row]) return errc::none;
    extreme_row const mine{to_wide(values.coefficient(row)), row + 1};
    if (!values.range.holds(to_int128(mine.bits))) return errc::invalid_value;
    std::uint32_t* const word = best + ids.group(row);
    auto const beats = [&](std::uint32_t other) {
      return other == 0 || order.beats(mine, {to_wide(values.coefficient(other - 1)), other});
    };
    if (!beats(load_stale(word))) return errc::none;
    for (std::uint32_t seen = load_relaxed(word); beats(seen);) {
      std::uint32_t const found =
          compare_swap(word, seen, static_cast<std::uint32_t>(mine.row_after));
      if (found == seen) break;
      seen = found;
    }
    return errc::none;
  }
};

using row_job =
    std::variant<find_invalid, count_present, find_bad_id, write_steps, write_groups, gather_rows,
                 probe_sizes, offer_extremes, insert_keys, rehash_keys, write_sort_keys,
                 write_ranks, decode_keys, gather_heads, count_heads, find_bad_offset,
                 mark_segments, sample_keys, mark_keys, rank_keys, list_keys>;

}  // namespace crossfoot::detail
