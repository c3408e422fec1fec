// The exact sums of one tile of a matrix product, as the jobs that finish them see them.
#pragma once

#include "product/interval.hpp"
#include "product/moduli.hpp"
#include "product/operand_ref.hpp"

namespace crossfoot::detail {

using product_total = total_value<float_product::sum_limbs>;

/// One thread's exact sum of fewer than 2^38 terms, all of which lie within the bits [lowest, end).
class thread_sum {
 public:
  CROSSFOOT_HOST_DEVICE thread_sum(int lowest, int end) noexcept
      : window_{lowest / 64, (end + 40) / 64 + 1 - lowest / 64} {
    for (int i = 0; i < window_.count; ++i) words_[i] = 0;
  }

  /// The top two bits of signed `value` are equal.
  template <int N>
  CROSSFOOT_HOST_DEVICE void add(wide<N> const& value, int position) noexcept {
    for (int i = 0; i < N; ++i)
      table().add_at(0, signed_digit(value, i), position + 64 * i, plain_add{});
  }

  CROSSFOOT_HOST_DEVICE void add_product(factor const& a, factor const& b) noexcept {
    bool const negative = a.negative != b.negative;
    if (a.kind != special::none || b.kind != special::none) {
      met_ |= only(special_product(a.sign_term(), b.sign_term()));
    } else if (is_zero(a.size) || is_zero(b.size)) {
      return;  // Its position may lie outside the bounds.
    } else if (fits_signed<1>(a.size) && fits_signed<1>(b.size)) {
      add(negate_if(multiply_add(a.size[0], b.size[0]), negative), a.position + b.position);
    } else {
      add(negate_if(a.size * b.size, negative), a.position + b.position);
    }
  }

  CROSSFOOT_HOST_DEVICE void read(product_total& total) noexcept { table().read(0, total); }

 private:
  CROSSFOOT_INLINE digit_table table() noexcept { return {words_, &met_, 1, window_}; }

  std::uint64_t words_[float_product::sum_limbs];
  word_window window_;
  special_set met_ = 0;
};

/// Cell (i, j) pairs line i of `a` with line j of `b`.
struct tile_ref {
  operand_ref a;
  operand_ref b;
  bool lower_only;  ///< Cells with j > i have no sums.
  std::size_t first_i;
  std::size_t first_j;
  std::size_t rows;  ///< With padding, as `columns`.
  std::size_t columns;
  bool of_bytes;     ///< Always, on a GPU.
  void const* sums;  ///< From the BLAS: all cells for one modulus, then for the next.
  remainder_weights weights;

  struct cell {
    std::size_t index, i, j;
  };

  /// A job runs for this many indexes, which are fewer than 2^32.
  [[nodiscard]] CROSSFOOT_INLINE std::size_t size() const noexcept { return rows * columns; }

  [[nodiscard]] CROSSFOOT_INLINE cell at(std::size_t index) const noexcept {
    unsigned const row = static_cast<unsigned>(index) / static_cast<unsigned>(columns);
    return {index, first_i + row, first_j + (index - row * columns)};
  }

  [[nodiscard]] CROSSFOOT_INLINE bool has(cell const& one) const noexcept {
    return one.i < a.lines && one.j < b.lines && !(lower_only && one.j > one.i);
  }

  /// In the whole product, counted row by row.
  [[nodiscard]] CROSSFOOT_INLINE std::size_t row_of(cell const& one) const noexcept {
    return one.i * b.lines + one.j;
  }

  [[nodiscard]] CROSSFOOT_INLINE bool has_large(cell const& one) const noexcept {
    return (a.spans[one.i].large | b.spans[one.j].large) != 0;
  }

  [[nodiscard]] CROSSFOOT_INLINE bool is_listed(cell const& one) const noexcept {
    return a.is_listed(one.i) || b.is_listed(one.j);
  }

  /// The signed sum of the products that the BLAS saw, in units of 2^`base`.
  [[nodiscard]] CROSSFOOT_INLINE wide<5> inside(cell const& one) const noexcept {
#ifndef __CUDA_ARCH__
    if (!of_bytes) return rebuild<double_remainders>(one);
#endif
    return rebuild<byte_remainders>(one);
  }

  /// Bounds on the size of a value that is `found` but for the tiny outliers, each of which is
  /// `weight` times in it. There are none if outliers could change its sign, or are large.
  ///
  /// A tiny outlier loses less than one unit, and its partner is below 2^width.
  [[nodiscard]] CROSSFOOT_INLINE interval bound(cell const& one, wide<5> const& found,
                                                std::uint64_t weight) const noexcept {
    if (has_large(one)) return {};
    int const unit = base(one);
    return interval::of(truncated<5>{magnitude(found)}, unit)
        .widened(weight * a.spans[one.i].tiny, unit + b.width)
        .widened(weight * b.spans[one.j].tiny, unit + a.width);
  }

  [[nodiscard]] CROSSFOOT_INLINE int base(cell const& one) const noexcept {
    return a.base(one.i) + b.base(one.j);
  }

  /// The whole sum, given `inside`.
  CROSSFOOT_HOST_DEVICE void add_outliers(cell const& one, wide<5> const& inside,
                                          product_total& total) const noexcept {
    bit_span const left = a.spans[one.i].all, right = b.spans[one.j].all;
    thread_sum sum{left.lowest + right.lowest, left.end + right.end};
    sum.add(inside, base(one));
    // The true product takes the place of the one that the BLAS saw. A pair of two outliers is in
    // both lists, and counts in the first.
    auto const add = [&](std::size_t place, bool second) {
      factor x, y;
      if (!a.read(a.cell(one.i, place), x) || !b.read(b.cell(one.j, place), y)) return;
      if (second && a.is_outlier(x, a.base(one.i))) return;
      sum.add_product(x, y);
      x.negative = !x.negative;
      sum.add_product(a.in_window(x, a.base(one.i)), b.in_window(y, b.base(one.j)));
    };
    a.for_each(&listed_segment::outliers, one.i, [&](std::size_t place) { add(place, false); });
    b.for_each(&listed_segment::outliers, one.j, [&](std::size_t place) { add(place, true); });
    sum.read(total);
  }

 private:
  template <class Remainders>
  [[nodiscard]] CROSSFOOT_INLINE wide<5> rebuild(cell const& one) const noexcept {
    return weights.rebuild<Remainders>(
        static_cast<typename Remainders::sum const*>(sums) + one.index, size());
  }
};

}  // namespace crossfoot::detail
