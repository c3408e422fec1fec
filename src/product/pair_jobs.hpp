// The jobs that turn exact sums of products into covariances and correlations.
#pragma once

#include "matrix/central.hpp"
#include "product/finish_jobs.hpp"

namespace crossfoot::detail {

/// For each line of a batch. A covariance has no `squares`.
struct read_moments {
  std::uint64_t const* counts;
  digit_table sums;
  digit_table squares;
  variable_moments* moments;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t line) const noexcept {
    variable_moments& one = moments[line];
    product_total total;
    sums.read(line, total);
    one.count = counts[line];
    one.sum.assign(total);
    if (squares.words == nullptr) return;
    squares.read(line, total);
    one.squares.assign(total);
    one.find_spread();
  }
};

/// The exact sums of each pair of variables in a tile, over the rows in which neither has a gap.
template <bool Correlation>
struct tile_moments {
  tile_ref tile;
  variable_moments const* of_a;
  variable_moments const* of_b;

  /// Returns `use(products, finite, x, y)`, whose arguments are those of `pair_output::store`.
  template <class Use>
  CROSSFOOT_INLINE errc visit(tile_ref::cell const& cell, Use const& use) const noexcept {
    long_product products;
    bool const finite = read_products(cell, products);
    variable_moments x, y;
    return use(products, finite, beside(tile.a, cell.i, of_a[cell.i], tile.b, cell.j, of_b, x),
               beside(tile.b, cell.j, of_b[cell.j], tile.a, cell.i, of_a, y));
  }

 private:
  CROSSFOOT_HOST_DEVICE bool read_products(tile_ref::cell const& cell,
                                           long_product& products) const noexcept {
    wide<5> const sum = tile.inside(cell);
    if (tile.is_listed(cell)) {
      product_total total;
      tile.add_outliers(cell, sum, total);
      products.assign(total);
      return total.kind == special::none;
    }
    wide<5> const size = magnitude(sum);
    products.assign(total_value<5>{
        {size[0], size[1], size[2], size[3], size[4]}, 5, tile.base(cell), is_negative(sum), {}});
    return true;
  }

  /// The moments of a line without the rows in which `partner` has a gap: `all`, or `less`.
  CROSSFOOT_HOST_DEVICE static variable_moments const& beside(
      operand_ref const& own, std::size_t line, variable_moments const& all,
      operand_ref const& other, std::size_t partner, variable_moments const* of_other,
      variable_moments& less) noexcept {
    if (of_other[partner].count == other.length) return all;
    bit_span const bits = own.spans[line].all;
    thread_sum sum{bits.lowest, bits.end},
        squares{2 * bits.lowest, Correlation ? 2 * bits.end : 2 * bits.lowest};
    less.count = all.count;
    other.for_each(&listed_segment::gaps, partner, [&](std::size_t place) {
      factor x;
      if (!own.read(own.cell(line, place), x)) return;
      --less.count;
      sum.add_product(x, {{1}});
      if constexpr (Correlation) squares.add_product(x, x);
    });
    subtract(all.sum, sum, less.sum);
    if constexpr (Correlation) {
      subtract(all.squares, squares, less.squares);
      less.find_spread();
    }
    return less;
  }

  template <int Capacity>
  CROSSFOOT_HOST_DEVICE static void subtract(long_integer<Capacity> const& all, thread_sum& part,
                                             long_integer<Capacity>& rest) noexcept {
    product_total total;
    part.read(total);
    long_integer<Capacity> taken;
    taken.assign(total);
    rest.assign(all);
    rest.subtract(taken);
  }
};

/// Writes the result of pair (i, j) to a matrix, and to (j, i) too if that is symmetric.
struct pair_matrix_output : pair_output {
  std::size_t columns;
  bool symmetric;

  template <bool Correlation>
  CROSSFOOT_INLINE errc put(std::size_t i, std::size_t j, long_product& products, bool finite,
                            variable_moments const& x, variable_moments const& y) const noexcept {
    errc const code = store<Correlation>(i * columns + j, products, finite, x, y);
    if (!symmetric || code != errc::none) return code;
    if (is_null<Correlation>(finite, x, y)) return ratio.out.store_null(j * columns + i);
    mirror(i, j);
    return errc::none;
  }

  /// Copies a value that has just been written.
  CROSSFOOT_INLINE void mirror(std::size_t i, std::size_t j) const noexcept {
    if (!symmetric) return;
    output_ref const& to = ratio.out;
    std::size_t const from = i * columns + j, row = j * columns + i;
    if (to.width == 4) return to.put(row, load_row<std::uint32_t>(to.data, from));
    for (std::size_t word = 0, words = to.width / 8; word < words; ++word)
      to.put(row * words + word, load_row<std::uint64_t>(to.data, from * words + word));
  }
};

/// What a pair needs to know of a variable to be finished in registers.
struct variable_estimate {
  wide<3> sum;  ///< Its size in units of the line's window, rounded down.
  bool negative;
  /// For a covariance, all that n Σ x y - Σ x Σ y is multiplied by. For a correlation, one over the
  /// root of the spread. Unknown if the variable has a gap or its results are null.
  interval scale;
};

/// For each line of an operand whose windows are set.
struct estimate_variables {
  operand_ref of;
  variable_moments const* moments;
  pair_output out;
  bool correlation;
  variable_estimate* estimates;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t line) const noexcept {
    variable_moments const& x = moments[line];
    variable_estimate& made = estimates[line];
    made = {{}, x.sum.negative, {}};
    if (x.count != of.length || of.spans[line].large != 0) return;
    if (correlation ? out.is_null<true>(true, x, x) : out.is_null<false>(true, x, x)) return;
    for (int limb = 0; limb < 3; ++limb) made.sum[limb] = x.sum.word_at(of.base(line) + 64 * limb);

    natural<product_capacity + ratio_output::spare_limbs> top{}, bottom{};
    top.limbs[top.size++] = 1;
    int const twos = correlation ? -x.spread.position : out.unit.twos;
    if (correlation) {
      bottom.assign(x.spread.size);
    } else {
      bottom.limbs[bottom.size++] = x.count;
      bottom.multiply(x.count - out.ddof);
      top.scale_up(out.unit.tens);
      bottom.scale_up(-out.unit.tens);
    }
    // The quotient gets 130 bits or a few more, and an even exponent for the root.
    int shift = 130 + bottom.bits() - top.bits();
    shift += (twos - shift) & 1;
    top.shift_up(shift);
    bottom.shift_up(-shift);
    truncated<3> scale = long_division<3>(top, bottom);
    if (correlation) take_root(scale);
    made.scale = interval::of(scale, (twos - shift) / (correlation ? 2 : 1));
  }
};

/// The `Finish` of `cov` and `corr`.
template <bool Correlation>
struct pair_cells : tile_moments<Correlation> {
  pair_matrix_output out;
  variable_estimate const* estimates_of_a;
  variable_estimate const* estimates_of_b;

  [[nodiscard]] bool is_ever_quick() const noexcept { return out.ratio.out.floating; }

  CROSSFOOT_INLINE bool quickly(tile_ref::cell const& cell) const noexcept {
    tile_ref const& tile = this->tile;
    variable_estimate const &x = estimates_of_a[cell.i], &y = estimates_of_b[cell.j];
    if (!y.scale.is_known()) return false;
    // Each of the two terms is below 2^(2 × 127 + 2 × 31). A tiny outlier is n times in the first,
    // and it leaves a sum short by less than a unit, which is n times its partner in the second.
    wide<5> products = tile.inside(cell);
    multiply_in_place(products, tile.a.length);
    wide<5> const centred =
        products - negate_if(resize<5>(x.sum * y.sum), x.negative != y.negative);
    interval size = tile.bound(cell, centred, 2 * tile.a.length).times(x.scale);
    if constexpr (Correlation) size = size.times(y.scale);
    if (!size.store(out.ratio.out, tile.row_of(cell), 0, is_negative(centred))) return false;
    out.mirror(cell.i, cell.j);
    return true;
  }

  CROSSFOOT_INLINE errc exactly(tile_ref::cell const& cell) const noexcept {
    return this->visit(cell, [&](long_product& products, bool finite, variable_moments const& x,
                                 variable_moments const& y) {
      return out.put<Correlation>(cell.i, cell.j, products, finite, x, y);
    });
  }
};

}  // namespace crossfoot::detail
