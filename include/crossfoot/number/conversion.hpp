// Coefficients to and from other scales, other radices and binary floats.
#pragma once

#include <crossfoot/number/ieee.hpp>

namespace crossfoot::detail {

/// 2^twos * 10^tens.
struct scaling {
  int twos = 0;
  int tens = 0;

  /// This times radix^exponent.
  [[nodiscard]] CROSSFOOT_INLINE constexpr scaling times(int radix, int exponent) const noexcept {
    return radix == 2 ? scaling{twos + exponent, tens} : scaling{twos, tens + exponent};
  }
};

template <int N>
CROSSFOOT_INLINE constexpr truncated<N> scaled(wide<2> const& size, scaling by) noexcept {
  truncated<N> result{resize<N>(size)};
  result.scale_up(10, by.tens);
  result.scale(2, by.twos);
  result.scale_down(10, -by.tens);
  return result;
}

/// Enough for a coefficient times the largest power of ten, with a limb to spare.
inline constexpr int conversion_limbs = 7;

CROSSFOOT_HOST_DEVICE constexpr truncated<conversion_limbs> scaled_wide(wide<2> size,
                                                                        scaling by) noexcept {
  return scaled<conversion_limbs>(size, by);
}

/// Rounds a magnitude that is counted in units of `unit`.
CROSSFOOT_INLINE constexpr outcome round_to_format(wide<2> const& size, bool negative, scaling unit,
                                                   format const& to, rounding mode) noexcept {
  scaling const to_halves = unit.times(to.radix, to.scale).times(2, 1);
  truncated<2> const halves = scaled<2>(size, to_halves);
  if (!halves.overflowed) return round_halves(halves, negative, mode, to.limit());
  return round_halves(scaled_wide(size, to_halves), negative, mode, to.limit());
}

CROSSFOOT_INLINE constexpr outcome convert(int128 coefficient, format const& from, format const& to,
                                           rounding mode) noexcept {
  return round_to_format(magnitude(coefficient), coefficient < 0,
                         scaling{}.times(from.radix, -from.scale), to, mode);
}

/// Rounds the exact binary value of `x`.
template <binary_float Float>
CROSSFOOT_INLINE constexpr outcome from_float(Float x, format const& to, rounding mode) noexcept {
  float_parts const parts = split_float(x);
  if (parts.kind != special::none) return {0, errc::invalid_value};
  return round_to_format({parts.significand, 0}, parts.negative,
                         {parts.position + ieee<Float>::unit, 0}, to, mode);
}

/// Rounds the number with the fewest digits that reads back as `x`; of several, the nearest.
template <binary_float Float>
CROSSFOOT_HOST_DEVICE constexpr outcome from_shortest(Float x, format const& to,
                                                      rounding mode) noexcept {
  float_parts const parts = split_float(x);
  int const last_place = parts.position + ieee<Float>::unit;
  int const top = last_place + 64 - leading_zeros(parts.significand);
  // Beyond these sizes, both readings overflow every type or lie below half of its last place.
  if (parts.kind != special::none || parts.significand == 0 || top > 380 || top < -260) {
    return from_float(x, to, mode);
  }
  // x * 10^tens gets 18 or 19 digits; 78913 / 2^18 is just below log10(2).
  int tens = (62 - top) * 78913 >> 18;
  auto const quarters = [&](std::uint64_t count) {
    return scaled_wide({count, 0}, {last_place - 2, tens});
  };
  bool const gap_below_is_half = parts.significand == ieee<Float>::hidden_bit && parts.position > 0;
  auto const below = quarters(4 * parts.significand - (gap_below_is_half ? 1 : 2));
  auto const above = quarters(4 * parts.significand + 2);
  truncated<conversion_limbs> const doubled = quarters(8 * parts.significand);

  // All of [lowest, highest] reads back as x. The midpoints do only if x is even.
  bool const odd = (parts.significand & 1) != 0;
  std::uint64_t lowest = below.whole[0] + (below.inexact || odd ? 1 : 0);
  std::uint64_t highest = above.whole[0] - (!above.inexact && odd ? 1 : 0);
  truncated<1> halves{{doubled.whole[0]}, doubled.inexact};
  for (; (lowest + 9) / 10 <= highest / 10; --tens) {
    lowest = (lowest + 9) / 10;
    highest /= 10;
    halves.scale_down(10, 1);
  }
  wide<1> nearest{};
  round_magnitude(halves, false, rounding::half_even, wide<1>{highest}, nearest);
  return round_to_format({lesser(greater(nearest[0], lowest), highest), 0}, parts.negative,
                         {0, -tens}, to, mode);
}

template <binary_float Float>
CROSSFOOT_HOST_DEVICE constexpr Float to_float_wide(wide<2> size, bool negative,
                                                    format const& from) noexcept {
  // Before a division, make the quotient longer than any significand.
  int const headroom = from.radix == 10 && from.scale > 0 ? 320 : 0;
  return round_to_float<Float>(
      scaled_wide(size, scaling{headroom, 0}.times(from.radix, from.radix == 10 ? -from.scale : 0)),
      from.radix == 10 ? -headroom : -from.scale, negative);
}

/// The nearest `Float`, ties to even.
template <binary_float Float>
CROSSFOOT_INLINE constexpr Float to_float(int128 coefficient, format const& from) noexcept {
  wide<2> size = magnitude(coefficient);
  if (from.radix != 10 || from.scale < 0 || from.scale > limb_digits) {
    return to_float_wide<Float>(size, coefficient < 0, from);
  }
#ifdef __CUDA_ARCH__
  // Both operands are exact, and no compiler flag changes this division.
  if (!__builtin_is_constant_evaluated() && sizeof(Float) == 8 &&
      size < wide<2>{std::uint64_t{1} << 53, 0}) {
    return __ddiv_rn(__ll2double_rn(static_cast<long long>(coefficient)),
                     __ull2double_rn(power_of_ten(from.scale)[0]));
  }
#endif
  // 127 bits over 64 give 63 or 64, in one step.
  int const shift = 127 - bit_width(size);
  size = size << shift;
  divisor const by = power_of_ten_divisor(from.scale);
  std::uint64_t const quotient = divide_step(size[1], size[0], by);
  return round_to_float<Float>(truncated<1>{{quotient}, size[1] != 0}, by.shift - shift,
                               coefficient < 0);
}

}  // namespace crossfoot::detail
