// Products, quotients and roots of valid coefficients, each rounded once.
//
// Each takes `exponent`, the power of the radix that brings the exact result to the scale of `to`,
// and works in halves of the last place. 256 bits are enough: a numerator that needs more, over a
// divisor of 127 bits, gives a result that no type holds.
#pragma once

#include <crossfoot/number/rounding.hpp>

namespace crossfoot::detail {

CROSSFOOT_INLINE constexpr wide<2> twice(wide<2> const& size) noexcept { return size + size; }

CROSSFOOT_HOST_DEVICE constexpr outcome multiply_wide(wide<2> a, wide<2> b, bool negative,
                                                      int exponent, format const& to,
                                                      rounding mode) noexcept {
  truncated<4> halves{a * b};
  halves.scale(to.radix, exponent);
  return round_halves(halves, negative, mode, to.limit());
}

CROSSFOOT_INLINE constexpr outcome multiply(int128 a, int128 b, int exponent, format const& to,
                                            rounding mode) noexcept {
  wide<2> const left = twice(magnitude(a));
  wide<2> const right = magnitude(b);
  bool const negative = (a < 0) != (b < 0);
  if ((left[1] | right[1]) != 0 || exponent > 0) {
    return multiply_wide(left, right, negative, exponent, to, mode);
  }
  auto const round = [&](auto halves) {
    halves.scale_down(to.radix, -exponent);
    return round_halves(halves, negative, mode, to.limit());
  };
  wide<2> const product = multiply_add(left[0], right[0]);
  return product[1] == 0 ? round(truncated<1>{{product[0]}}) : round(truncated<2>{product});
}

template <int N>
CROSSFOOT_INLINE constexpr outcome round_quotient(truncated<N> halves, wide<2> const& by,
                                                  bool negative, int exponent, format const& to,
                                                  rounding mode) noexcept {
  halves.scale_up(to.radix, exponent);
  halves.divide(by);
  halves.scale_down(to.radix, -exponent);
  return round_halves(halves, negative, mode, to.limit());
}

/// a * b / c.
CROSSFOOT_HOST_DEVICE constexpr outcome multiply_divide(int128 a, int128 b, int128 c, int exponent,
                                                        format const& to, rounding mode) noexcept {
  if (c == 0) return {0, errc::division_by_zero};
  return round_quotient(truncated<4>{twice(magnitude(a)) * magnitude(b)}, magnitude(c),
                        ((a < 0) != (b < 0)) != (c < 0), exponent, to, mode);
}

CROSSFOOT_INLINE constexpr outcome divide(int128 a, int128 b, int exponent, format const& to,
                                          rounding mode) noexcept {
  wide<2> const top = twice(magnitude(a));
  wide<2> const bottom = magnitude(b);
#ifndef __CUDA_ARCH__
  // For a divisor that is used once, a CPU's divider is quicker than finding a reciprocal.
  truncated<2> halves{top};
  halves.scale_up(to.radix, exponent);
  if (halves.overflowed || b == 0) return multiply_divide(a, 1, b, exponent, to, mode);
  auto const dividend = static_cast<uint128>(to_int128(halves.whole));
  auto const by = static_cast<uint128>(to_int128(bottom));
  uint128 const quotient = dividend / by;
  halves = {to_wide(static_cast<int128>(quotient)), quotient * by != dividend};
  halves.scale_down(to.radix, -exponent);
  return round_halves(halves, (a < 0) != (b < 0), mode, to.limit());
#else
  if ((top[1] | bottom[1]) != 0 || b == 0 || exponent > limb_digits) {
    return multiply_divide(a, 1, b, exponent, to, mode);
  }
  return round_quotient(truncated<2>{top}, {bottom[0], 0}, (a < 0) != (b < 0), exponent, to, mode);
#endif
}

/// What is left of `a` after whole multiples of `b`, with the sign of `a`, at the larger of their
/// scales. `exponent` is the scale of `b` less that of `a`.
CROSSFOOT_HOST_DEVICE constexpr outcome remainder(int128 a, int128 b, int exponent,
                                                  int radix) noexcept {
  if (b == 0) return {0, errc::division_by_zero};
  truncated<2> by{magnitude(b)};
  by.scale_up(radix, -exponent);
  if (by.overflowed) return {a};
  wide<2> rest = magnitude(a);
  do {
    truncated<3> part{resize<3>(rest)};
    part.scale_up(radix, lesser(exponent, +limb_digits));
    rest = divide_in_place(part.whole, by.whole);
    exponent -= limb_digits;
  } while (exponent > 0);
  return {to_int128(negate_if(rest, a < 0))};
}

/// Sets `x` to its square root. floor(sqrt(floor(x))) = floor(sqrt(x)), so this loses nothing
/// either.
template <int N>
CROSSFOOT_HOST_DEVICE constexpr void take_root(truncated<N>& x) noexcept {
  constexpr int half = divide_up(N, 2);
  if (x.overflowed || is_zero(x.whole)) return;
  // Newton's steps fall from above to the root, and then stop falling.
  wide<N> root = (wide<N>{1} << divide_up(bit_width(x.whole), 2)) - wide<N>{1};
  for (;;) {
    wide<N> quotient = x.whole;
    bool const divides = is_zero(divide_in_place(quotient, resize<half>(root)));
    wide<N> const next = (root + quotient) >> 1;
    if (!(next < root)) {
      x.inexact |= !divides || !(quotient == root);
      x.whole = root;
      return;
    }
    root = next;
  }
}

/// Here `exponent` applies to `a`: it is twice the scale of `to`, less that of `a`.
CROSSFOOT_HOST_DEVICE constexpr outcome square_root(int128 a, int exponent, format const& to,
                                                    rounding mode) noexcept {
  if (a < 0) return {0, errc::invalid_value};
  truncated<4> halves{resize<4>(to_wide(a)) << 2};
  halves.scale(to.radix, exponent);
  take_root(halves);
  return round_halves(halves, false, mode, to.limit());
}

/// The multiple of a positive `increment` that `a` rounds to. `to` has the increment's scale.
CROSSFOOT_HOST_DEVICE constexpr outcome round_to_increment(int128 a, int128 increment, int exponent,
                                                           format const& to,
                                                           rounding mode) noexcept {
  if (increment < 0) return {0, errc::invalid_value};
  outcome const steps = divide(a, increment, exponent, to, mode);
  if (steps.failure != errc::none) return steps;
  return multiply(steps.coefficient, increment, 0, to, rounding::exact);
}

}  // namespace crossfoot::detail
