// The arithmetic of each finishing step. A job writes the result for group `order[i]` to row i.
#pragma once

#include <crossfoot/accumulator/moment_ratio.hpp>

#include "core/id_ref.hpp"
#include "statistic/measure.hpp"

namespace crossfoot::detail {

/// Writes each sum, which has at most `Capacity` words.
template <int Capacity>
struct finish_total {
  digit_table table;
  id_ref order;
  output_ref out;
  int unit;

  /// Results come in the order of their keys, which scatters them over the table.
  CROSSFOOT_INLINE void prefetch([[maybe_unused]] std::size_t row) const noexcept {
#ifndef __CUDA_ARCH__
    for (int i = 0; i < table.window.count; ++i)
      __builtin_prefetch(table.words + i * table.stride + order[row]);
#endif
  }

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    total_value<Capacity> total;
    table.read(order[row], total);
    return out.store_total(row, total, unit);
  }
};

/// Writes each extreme, or its row.
struct finish_extreme {
  extreme_table table;
  id_ref order;
  output_ref out;
  extreme_order<int128> values;
  bool index;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    extreme_row const best = table[order[row]];
    if (best.row_after == 0) return out.store_null(row);
    if (!index && values.is_nan(to_int128(best.bits))) {
      out.store_special(row, special::undefined);
    } else {
      out.store(row, index ? wide<2>{best.row_after - 1, 0} : best.bits);
    }
    return errc::none;
  }
};

/// Writes each mean or, given `squares`, each variance or standard deviation.
template <class Term>
struct finish_ratio {
  std::uint64_t const* counts;
  digit_table sums;
  digit_table squares;
  bool spread;
  bool sample;
  bool root;
  int radix;
  /// For a float result, the unit of the sums. Otherwise the power of the radix that brings the
  /// ratio, before any root, to the scale of the result.
  int exponent;
  rounding mode;
  id_ref order;
  output_ref out;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    constexpr int words = product_t<Term>::sum_limbs;
    std::size_t const group = order[row];
    std::uint64_t const rows = counts[group];
    if (rows <= (sample ? 1U : 0U)) return out.store_null(row);
    total_value<words + 2> total;
    if (spread) {
      total_value<Term::sum_limbs> sum;
      total_value<words> square_sum;
      sums.read(group, sum);
      squares.read(group, square_sum);
      central_squares(rows, sum, square_sum, total);
    } else {
      sums.read(group, total);
    }
    moment_ratio const ratio{rows, !spread ? 1 : sample ? rows - 1 : rows, root};
    if constexpr (!Term::floating) {
      if (!out.floating) {
        wide<4> size{};
        errc const failure = round_magnitude(ratio.halves(total, radix, exponent), total.negative,
                                             mode, out.limit_for(total.negative), size);
        out.store(row, negate_if(size, total.negative));
        return failure;
      }
    }
    int position = 0;
    truncated<5> const value = ratio.leading(total, spread ? 2 * exponent : exponent, position);
    out.store_float(row, total.kind, value, position, total.negative);
    return errc::none;
  }
};

}  // namespace crossfoot::detail
