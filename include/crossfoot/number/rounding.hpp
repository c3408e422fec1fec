// The rounding modes, and the one place where a fixed-point result is rounded.
#pragma once

#include <crossfoot/number/format.hpp>

namespace crossfoot {

/// As in Python's `decimal`, and `exact`.
enum class rounding : std::uint8_t {
  half_even,  ///< To the nearest; a tie goes to the even neighbour.
  half_up,    ///< To the nearest; a tie goes away from zero.
  half_down,  ///< To the nearest; a tie goes toward zero.
  up,         ///< Away from zero.
  down,       ///< Toward zero.
  ceiling,    ///< Toward positive infinity.
  floor,      ///< Toward negative infinity.
  exact,      ///< Fails rather than round.
};

namespace detail {

/// The integer part of a non-negative real number, and whether that is all of it.
///
/// floor(floor(x) / d) = floor(x / d), so any run of divisions loses nothing that rounding needs.
/// Multiplications must come before them.
template <int N>
struct truncated {
  wide<N> whole;
  bool inexact = false;
  bool overflowed = false;  ///< A multiplication passed N limbs, and `whole` means nothing.

  /// Multiplies by radix^exponent, if the exponent is positive.
  CROSSFOOT_INLINE constexpr void scale_up(int radix, int exponent) noexcept {
    if (radix == 10) {
      for (; exponent > 0 && !overflowed; exponent -= limb_digits) {
        overflowed = multiply_in_place(whole, power_of_ten(lesser(exponent, +limb_digits))[0]) != 0;
      }
    } else if (exponent > 0 && !is_zero(whole)) {
      overflowed = overflowed || bit_width(whole) + exponent > 64 * N;
      if (!overflowed) whole = whole << exponent;
    }
  }

  /// Divides by radix^exponent, if the exponent is positive.
  CROSSFOOT_INLINE constexpr void scale_down(int radix, int exponent) noexcept {
    if (radix == 10) {
      for (; exponent > 0; exponent -= limb_digits) {
        divide(power_of_ten_divisor(lesser(exponent, +limb_digits)));
      }
    } else if (exponent >= 64 * N) {
      inexact |= !is_zero(whole);
      whole = {};
    } else if (exponent > 0) {
      inexact |= !is_zero(whole << (64 * N - exponent));
      whole = whole >> exponent;
    }
  }

  /// Multiplies by radix^exponent.
  CROSSFOOT_INLINE constexpr void scale(int radix, int exponent) noexcept {
    scale_up(radix, exponent);
    scale_down(radix, -exponent);
  }

  CROSSFOOT_INLINE constexpr void divide(divisor const& by) noexcept {
    inexact |= divide_in_place(whole, by) != 0;
  }

  CROSSFOOT_INLINE constexpr void divide(wide<2> const& by) noexcept {
    if (by[1] == 0) return divide(make_divisor(by[0]));
    inexact |= !is_zero(divide_in_place(whole, by));
  }
};

/// Whether a magnitude moves up to the next integer. `half` is its first dropped bit and `more`
/// says that others follow.
CROSSFOOT_INLINE constexpr bool rounds_away(rounding mode, bool negative, bool odd, bool half,
                                            bool more) noexcept {
  switch (mode) {
    case rounding::half_even:
      return half & (more | odd);
    case rounding::half_up:
      return half;
    case rounding::half_down:
      return half & more;
    case rounding::up:
      return half | more;
    case rounding::ceiling:
      return (half | more) & !negative;
    case rounding::floor:
      return (half | more) & negative;
    default:
      return false;
  }
}

/// Rounds a magnitude that is counted in halves of the last place. Overflow is reported before a
/// refused rounding.
template <int N, int M>
CROSSFOOT_INLINE constexpr errc round_magnitude(truncated<N> const& halves, bool negative,
                                                rounding mode, wide<M> const& limit,
                                                wide<M>& rounded) noexcept {
  constexpr int limbs = greater(N, M);
  bool const half = (halves.whole[0] & 1) != 0;
  bool const odd = (halves.whole[0] & 2) != 0;
  std::uint64_t const step = rounds_away(mode, negative, odd, half, halves.inexact) ? 1 : 0;
  wide<limbs> const result = resize<limbs>(halves.whole >> 1) + wide<limbs>{step};
  rounded = resize<M>(result);
  if (halves.overflowed || resize<limbs>(limit) < result) return errc::overflow;
  return mode == rounding::exact && (half || halves.inexact) ? errc::inexact : errc::none;
}

/// The same, as a signed coefficient of at most `limit`.
template <int N>
CROSSFOOT_INLINE constexpr outcome round_halves(truncated<N> const& halves, bool negative,
                                                rounding mode, wide<2> const& limit) noexcept {
  wide<2> rounded{};
  errc const failure = round_magnitude(halves, negative, mode, limit, rounded);
  return {to_int128(negate_if(rounded, negative)), failure};
}

/// Signed `value` as a coefficient of at most `limit`.
template <int N>
CROSSFOOT_INLINE constexpr outcome narrow(wide<N> const& value, wide<2> const& limit) noexcept {
  wide<2> const low = sign_extend<2>(value);
  bool const fits = fits_signed<2>(value) && !(limit < magnitude(low));
  return {to_int128(low), fits ? errc::none : errc::overflow};
}

}  // namespace detail
}  // namespace crossfoot
