// Means and spreads from exact sums, carried without loss up to the one rounding.
#pragma once

#include <crossfoot/accumulator/product.hpp>
#include <crossfoot/number/arithmetic.hpp>

namespace crossfoot::detail {

/// n Q - S^2, for n rows with the sum S and the sum of squares Q. This is where a float variance
/// cancels; in integers nothing is lost, and the result is never negative.
template <int SumWords, int SquareWords>
CROSSFOOT_HOST_DEVICE constexpr void central_squares(
    std::uint64_t rows, total_value<SumWords> const& sum, total_value<SquareWords> const& squares,
    total_value<SquareWords + 2>& result) noexcept {
  int const sum_first = sum.position / 64, squares_first = squares.position / 64;
  int const first = lesser(2 * sum_first, squares_first);
  // S^2 is at most n Q, so any of its limbs past those of n Q are zero.
  result.size = greater(squares_first + squares.size + 1 - first, 1);
  result.position = 64 * first;
  result.negative = false;
  result.kind = sum.kind == special::none ? special::none : special::undefined;

  std::uint64_t carry = 0;
  for (int i = 0; i < result.size; ++i) {
    int const from = first + i - squares_first;
    wide<2> const step =
        multiply_add(from >= 0 && from < squares.size ? squares.limbs[from] : 0, rows, carry);
    result.limbs[i] = step[0];
    carry = step[1];
  }
  for (int j = 0; j < sum.size; ++j) {
    std::uint64_t owed = 0;
    int at = 2 * sum_first - first + j;
    for (int i = 0; sum.limbs[j] != 0 && at < result.size && (i < sum.size || owed != 0);
         ++i, ++at) {
      wide<2> const taken = multiply_add(i < sum.size ? sum.limbs[i] : 0, sum.limbs[j], owed);
      owed = taken[1] + (result.limbs[at] < taken[0] ? 1 : 0);
      result.limbs[at] -= taken[0];
    }
  }
}

/// The statistic total / (first * second), or with `root` its square root. Neither count is zero.
struct moment_ratio {
  std::uint64_t first;
  std::uint64_t second;
  bool root;

  /// Room for a root of 257 bits, squared, times both counts.
  static constexpr int fixed_limbs = 11;

  /// The magnitude in halves, after scaling `total` by radix^exponent.
  template <int Words>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr truncated<fixed_limbs> halves(
      total_value<Words> const& total, int radix, int exponent) const noexcept {
    truncated<fixed_limbs> value{total.template whole<fixed_limbs>() << (root ? 2 : 1)};
    value.scale_up(radix, exponent);
    divide(value);
    value.scale_down(radix, -exponent);
    if (root) take_root(value);
    return value;
  }

  /// `total` is in units of 2^unit, which is even if there is a root.
  template <int Words>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr truncated<5> leading(
      total_value<Words> const& total, int unit, int& exponent) const noexcept {
    // At least 257 bits, which leaves 129 after the counts and 65 after the root.
    truncated<5> value = total.template leading<5>(exponent);
    exponent += unit;
    divide(value);
    if (root) {
      take_root(value);
      exponent /= 2;
    }
    return value;
  }

 private:
  template <int N>
  CROSSFOOT_INLINE constexpr void divide(truncated<N>& value) const noexcept {
    value.divide(make_divisor(first));
    if (second != 1) value.divide(make_divisor(second));
  }
};

}  // namespace crossfoot::detail
