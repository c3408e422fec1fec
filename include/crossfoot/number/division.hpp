// Word-wise division of unsigned wide integers.
//
// A GPU has no integer divider, so each quotient limb comes from a product with a reciprocal, by
// the method of Moeller and Granlund ("Improved division by invariant integers", 2011).
#pragma once

#include <crossfoot/number/wide.hpp>

namespace crossfoot::detail {

/// A divisor of one limb, prepared for any number of divisions.
struct divisor {
  std::uint64_t normalized;  ///< Shifted until its top bit is set.
  std::uint64_t reciprocal;  ///< floor((2^128 - 1) / normalized) - 2^64.
  int shift;
};

/// `value` is not zero.
CROSSFOOT_HOST_DEVICE constexpr divisor make_divisor(std::uint64_t value) noexcept {
  int const shift = leading_zeros(value);
  std::uint64_t const d = value << (shift & 63);
  // Newton steps take 11 good bits to 21, 34 and 64; the last line mends the final unit.
  std::uint64_t const odd = d & 1;
  std::uint64_t const top40 = (d >> 24) + 1;
  std::uint64_t const v11 = 0x7fd00U / static_cast<std::uint32_t>(d >> 55 | 0x100);
  std::uint64_t const v21 = (v11 << 11) - (v11 * v11 * top40 >> 40) - 1;
  std::uint64_t const v34 = (v21 << 13) + (v21 * ((std::uint64_t{1} << 60) - v21 * top40) >> 47);
  std::uint64_t const residual = (v34 >> 1 & (0 - odd)) - v34 * ((d >> 1) + odd);
  std::uint64_t const v64 = (v34 << 31) + (multiply_add(v34, residual)[1] >> 1);
  return {d, v64 - multiply_add(v64, d, d)[1] - d, shift};
}

/// Divides (high, low) by `by.normalized`, which exceeds `high`. Leaves the remainder in `high`.
CROSSFOOT_INLINE constexpr std::uint64_t divide_step(std::uint64_t& high, std::uint64_t low,
                                                     divisor const& by) noexcept {
  wide<2> const estimate = multiply_add(by.reciprocal, high, low);
  std::uint64_t quotient = estimate[1] + high + 1;
  high = low - quotient * by.normalized;
  std::uint64_t const too_large = 0 - static_cast<std::uint64_t>(high > estimate[0]);
  quotient += too_large;
  high += too_large & by.normalized;
  if (high >= by.normalized) {
    ++quotient;
    high -= by.normalized;
  }
  return quotient;
}

/// Sets `x` to the quotient and returns the remainder.
template <int N>
CROSSFOOT_INLINE constexpr std::uint64_t divide_in_place(wide<N>& x, divisor const& by) noexcept {
  std::uint64_t rest = funnel_left(0, x[N - 1], by.shift);
  CROSSFOOT_UNROLL
  for (int i = N - 1; i >= 0; --i) {
    std::uint64_t const next = funnel_left(x[i], i > 0 ? x[i - 1] : 0, by.shift);
    if (i > 0 && rest == 0 && next < by.normalized) {  // Most amounts leave the high limbs empty.
      x[i] = 0;
      rest = next;
    } else {
      x[i] = divide_step(rest, next, by);
    }
  }
  return rest >> by.shift;
}

/// The same for a divisor of any size but zero.
template <int N, int M>
CROSSFOOT_HOST_DEVICE constexpr wide<M> divide_in_place(wide<N>& x, wide<M> by) noexcept {
  if constexpr (M == 1) {
    return {divide_in_place(x, make_divisor(by[0]))};
  } else {
    if (by[M - 1] == 0) return resize<M>(divide_in_place(x, resize<M - 1>(by)));
    int const shift = leading_zeros(by[M - 1]);
    by = by << shift;
    divisor const top = make_divisor(by[M - 1]);
    wide<M> rest{funnel_left(0, x[N - 1], shift)};
    CROSSFOOT_UNROLL
    for (int i = N - 1; i >= 0; --i) {
      wide<M + 1> part = resize<M + 1>(rest) << 64;
      part[0] = funnel_left(x[i], i > 0 ? x[i - 1] : 0, shift);
      // The estimate from the top limb alone is at most 2 too large (Knuth 4.3.1, theorem B).
      x[i] =
          rest[M - 1] == by[M - 1] ? ~std::uint64_t{0} : divide_step(rest[M - 1], rest[M - 2], top);
      wide<M + 1> taken = by * wide<1>{x[i]};
      while (part < taken) {
        taken = taken - resize<M + 1>(by);
        --x[i];
      }
      rest = resize<M>(part - taken);
    }
    return rest >> shift;
  }
}

}  // namespace crossfoot::detail
