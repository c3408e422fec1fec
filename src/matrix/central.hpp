// The last step of a covariance or a correlation: from exact sums to one rounded result.
#pragma once

#include "matrix/quotient.hpp"

namespace crossfoot::detail {

/// A signed integer, `size` times 2^position, so that a sum of floats keeps no low zeros.
template <int Capacity>
struct long_integer {
  natural<Capacity> size;
  int position = 0;
  bool negative = false;

  template <int Words>
  CROSSFOOT_HOST_DEVICE void assign(total_value<Words> const& total) noexcept {
    int first = 0;
    while (first < total.size && total.limbs[first] == 0) ++first;
    size.assign(total, first);
    position = total.position + 64 * first;
    negative = total.negative;
  }

  template <int Other>
  CROSSFOOT_HOST_DEVICE void assign(long_integer<Other> const& other) noexcept {
    size.assign(other.size);
    position = other.position;
    negative = other.negative;
  }

  /// The 64 bits of the size from the one that is worth 2^bit on.
  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t word_at(int bit) const noexcept {
    int const own = bit - position;
    return (wide<2>{size[own >> 6], size[(own >> 6) + 1]} >> (own & 63))[0];
  }

  /// Neither factor is this.
  template <int A, int B>
  CROSSFOOT_HOST_DEVICE void assign_product(long_integer<A> const& a,
                                            long_integer<B> const& b) noexcept {
    size.assign_product(a.size, b.size);
    position = a.position + b.position;
    negative = a.negative != b.negative;
  }

  /// Overwrites `other`.
  CROSSFOOT_HOST_DEVICE void subtract(long_integer& other) noexcept {
    other.negative = !other.negative;
    if (other.size.size == 0) return;
    if (size.size == 0) return assign(other);
    size.shift_up(position - other.position);
    other.size.shift_up(other.position - position);
    position = other.position = lesser(position, other.position);
    if (negative == other.negative) return size.add(other.size);
    if (!size.is_below(other.size)) return size.subtract(other.size);
    other.size.subtract(size);
    assign(other);
  }
};

/// Any sum of values, with the limbs that a shift and a carry write above it.
using long_sum = long_integer<float_term::sum_limbs + 2>;
/// The same for a sum of products times a count, or a product of two sums.
inline constexpr int product_capacity = float_product::sum_limbs + 5;
using long_product = long_integer<product_capacity>;

/// Turns Σ a b into n Σ a b - Σ a Σ b. This is where floats would cancel.
CROSSFOOT_HOST_DEVICE inline void centre(long_product& products, std::uint64_t count,
                                         long_sum const& a, long_sum const& b) noexcept {
  long_product of_sums;
  of_sums.assign_product(a, b);
  products.size.multiply(count);
  products.subtract(of_sums);
}

/// Of one variable, over the rows that count. Floats are in the units of a double.
struct variable_moments {
  std::uint64_t count = 0;
  long_sum sum;
  // Only a correlation needs these.
  long_product squares;
  long_product spread;  ///< n Σ x² - (Σ x)²

  CROSSFOOT_HOST_DEVICE void find_spread() noexcept {
    spread.assign(squares);
    centre(spread, count, sum, sum);
  }
};

/// Where covariances or correlations go. The column has a bitmap.
struct pair_output {
  ratio_output ratio;
  scaling unit;  ///< Of a product of the two inputs.
  int ddof;

  pair_output(ratio_output const& ratio, type x, type y, int ddof) noexcept
      : ratio{ratio}, unit{is_float(x) ? 2 * ieee<double>::unit : 0, 0}, ddof{ddof} {
    for (type const of : {x, y}) unit = unit.times(radix_of(of), -of.scale());
  }

  /// Whether there is no result. `x` and `y` are taken over the same rows, and `finite` says that
  /// those have no NaN and no infinity.
  template <bool Correlation>
  [[nodiscard]] CROSSFOOT_INLINE bool is_null(bool finite, variable_moments const& x,
                                              variable_moments const& y) const noexcept {
    if (!Correlation) return x.count <= static_cast<std::uint64_t>(ddof);
    return x.count < 2 || (finite && (x.spread.size.size == 0 || y.spread.size.size == 0));
  }

  /// `products` is Σ x y, and is overwritten.
  template <bool Correlation>
  CROSSFOOT_HOST_DEVICE errc store(std::size_t row, long_product& products, bool finite,
                                   variable_moments const& x,
                                   variable_moments const& y) const noexcept {
    if (is_null<Correlation>(finite, x, y)) return ratio.out.store_null(row);
    if (!finite) return ratio.store(row, special::undefined);
    centre(products, x.count, x.sum, y.sum);
    natural<(Correlation ? 2 : 1) * product_capacity + ratio_output::spare_limbs> top, bottom;
    scaling by = unit;
    if constexpr (Correlation) {
      top.assign_product(products.size, products.size);
      bottom.assign_product(x.spread.size, y.spread.size);
      by = {2 * products.position - x.spread.position - y.spread.position, 0};
    } else {
      top.assign(products.size);
      bottom.limbs[bottom.size++] = x.count;
      bottom.multiply(x.count - ddof);
      by.twos += products.position;
    }
    if (ratio.out.floating)
      return ratio.store<Correlation, 3>(row, top, bottom, by, products.negative);
    return ratio.store<Correlation>(row, top, bottom, by, products.negative);
  }
};

/// Throws unless `stat::dot` could multiply these types.
void require_pairable(char const* operation, type x, type y);

/// Throws unless it is 0 or 1.
void require_ddof(int ddof);

}  // namespace crossfoot::detail
