// Takes `float` and `double` apart and puts them together with integer operations alone, so that
// fast-math flags, flush-to-zero and the rounding mode change no bit.
#pragma once

#include <crossfoot/number/rounding.hpp>

#include <type_traits>

namespace crossfoot::detail {

template <class T>
concept binary_float = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// What a value is, if not a finite number. The invalid fixed-point value is `undefined`, as NaN
/// is.
enum class special : std::uint8_t { none, undefined, plus_infinity, minus_infinity };

template <binary_float Float>
struct ieee {
  using bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int fraction_bits = sizeof(Float) == 4 ? 23 : 52;
  static constexpr int special_field = sizeof(Float) == 4 ? 255 : 2047;
  /// Every finite value is a multiple of 2^unit.
  static constexpr int unit = sizeof(Float) == 4 ? -149 : -1074;
  static constexpr int max_position = special_field - 2;
  static constexpr bits hidden_bit = bits{1} << fraction_bits;
  static constexpr bits sign_bit = bits{1} << (8 * sizeof(Float) - 1);
  static constexpr bits infinity = bits{special_field} << fraction_bits;
  static constexpr bits quiet_nan = infinity | hidden_bit >> 1;
};

template <binary_float Float>
CROSSFOOT_INLINE constexpr typename ieee<Float>::bits to_bits(Float x) noexcept {
  return __builtin_bit_cast(typename ieee<Float>::bits, x);
}

template <binary_float Float>
CROSSFOOT_INLINE constexpr Float from_bits(typename ieee<Float>::bits bits) noexcept {
  return __builtin_bit_cast(Float, bits);
}

/// |x|, whatever the compiler thinks of NaN.
template <binary_float Float>
CROSSFOOT_INLINE constexpr Float without_sign(Float x) noexcept {
  return from_bits<Float>(to_bits(x) & ~ieee<Float>::sign_bit);
}

/// A finite value is significand * 2^(position + unit).
struct float_parts {
  std::uint64_t significand;
  int position;
  bool negative;
  special kind;
};

template <binary_float Float>
CROSSFOOT_INLINE constexpr float_parts split_float(Float x) noexcept {
  using traits = ieee<Float>;
  auto const bits = to_bits(x);
  bool const negative = (bits & traits::sign_bit) != 0;
  auto const size = bits & ~traits::sign_bit;
  int const position = greater(static_cast<int>(size >> traits::fraction_bits), 1) - 1;
  special const infinite = negative ? special::minus_infinity : special::plus_infinity;
  special const not_finite = size > traits::infinity ? special::undefined : infinite;
  // What this leaves of the exponent field is the hidden bit.
  return {size - (static_cast<typename traits::bits>(position) << traits::fraction_bits), position,
          negative, position > traits::max_position ? not_finite : special::none};
}

/// `kind` is not `none`.
template <binary_float Float>
CROSSFOOT_INLINE constexpr Float special_float(special kind) noexcept {
  using traits = ieee<Float>;
  if (kind == special::undefined) return from_bits<Float>(traits::quiet_nan);
  return from_bits<Float>(traits::infinity |
                          (kind == special::minus_infinity ? traits::sign_bit : 0));
}

/// Rounds top * 2^exponent to nearest, ties to even. The top bit of `top` is set, and `more` says
/// that nonzero bits follow its last.
template <binary_float Float>
CROSSFOOT_INLINE constexpr Float round_top_bits(std::uint64_t top, bool more, int exponent,
                                                bool negative) noexcept {
  using traits = ieee<Float>;
  int dropped = 63 - traits::fraction_bits;
  int position = exponent + dropped - traits::unit;
  if (position < 0) {
    dropped -= position;
    position = 0;
  }
  std::uint64_t bits = 0;
  if (position > traits::max_position) {
    bits = traits::infinity;
  } else if (dropped <= 64) {
    std::uint64_t const kept = top >> 1 >> (dropped - 1);
    std::uint64_t const rest = top << (64 - dropped) | (more ? 1 : 0);
    // The hidden bit, and a carry out of the significand, both belong in the exponent field.
    bits = (static_cast<std::uint64_t>(position) << traits::fraction_bits) + kept +
           ((rest | (kept & 1)) > std::uint64_t{1} << 63 ? 1 : 0);
  }
  return from_bits<Float>(static_cast<typename traits::bits>(bits) |
                          (negative ? traits::sign_bit : 0));
}

/// Rounds x * 2^exponent to nearest, ties to even. Zero gives +0. An inexact `x` has at least one
/// bit more than the result's significand.
template <binary_float Float, int N>
CROSSFOOT_INLINE constexpr Float round_to_float(truncated<N> const& x, int exponent,
                                                bool negative) noexcept {
  int const width = bit_width(x.whole);
  if (width == 0) return from_bits<Float>(0);
  wide<N> aligned = x.whole << (64 * N - width);
  std::uint64_t const top = aligned[N - 1];
  aligned[N - 1] = 0;
  return round_top_bits<Float>(top, x.inexact || !is_zero(aligned), exponent + width - 64,
                               negative);
}

}  // namespace crossfoot::detail
