// Text to coefficient: any number of digits, any exponent, one rounding.
#pragma once

#include <crossfoot/number/rounding.hpp>

namespace crossfoot::detail {

/// A number as it is written: [+-] digits [. digits] [e [+-] digits], with at least one digit
/// before the exponent.
struct number_text {
  char const* end = nullptr;  ///< Past the number; null if the text does not begin with one.
  char const* integer = nullptr;
  char const* fraction = nullptr;
  std::int64_t integer_digits = 0;
  std::int64_t fraction_digits = 0;
  std::int64_t exponent = 0;     ///< Held below 10^18, which no digit count can offset.
  std::uint64_t low_digits = 0;  ///< All the digits as one number, modulo 2^64.
  bool negative = false;

  [[nodiscard]] CROSSFOOT_INLINE constexpr std::int64_t digit_count() const noexcept {
    return integer_digits + fraction_digits;
  }

  /// The power of ten that takes all the digits, as one number, to a coefficient of `scale`.
  [[nodiscard]] CROSSFOOT_INLINE constexpr std::int64_t padding(int scale) const noexcept {
    return scale + exponent - fraction_digits;
  }

  /// For an index in [0, digit_count()).
  [[nodiscard]] CROSSFOOT_INLINE constexpr std::uint64_t digit(std::int64_t index) const noexcept {
    char const c = index < integer_digits ? integer[index] : fraction[index - integer_digits];
    return static_cast<std::uint64_t>(c - '0');
  }
};

CROSSFOOT_INLINE constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }

/// Appends the eight characters at `at` to `value`, if all are digits.
CROSSFOOT_INLINE constexpr bool read_eight_digits(char const* at, std::uint64_t& value) noexcept {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t word = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < 8; ++i) word |= std::uint64_t{static_cast<unsigned char>(at[i])} << 8 * i;
  word ^= '0' * each_byte;
  // A byte above 9 has its top bit set, or gets it from the sum.
  if (((word | (word + 0x76 * each_byte)) & 0x80 * each_byte) != 0) return false;
  // Neighbours join into numbers of two, four and eight digits. None outgrows its lane.
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  value = value * 100'000'000 + ((word * 10'000 + (word >> 32)) & 0xffffffff);
  return true;
}

CROSSFOOT_INLINE constexpr char const* read_digits(char const* at, char const* last,
                                                   std::uint64_t& value) noexcept {
#ifndef __CUDA_ARCH__
  while (last - at >= 8 && read_eight_digits(at, value)) at += 8;
#endif
  for (; at != last && is_digit(*at); ++at) {
    value = value * 10 + static_cast<std::uint64_t>(*at - '0');
  }
  return at;
}

CROSSFOOT_INLINE constexpr char const* read_sign(char const* at, char const* last,
                                                 bool& negative) noexcept {
  if (at == last) return at;
  negative = *at == '-';
  return at + (negative || *at == '+' ? 1 : 0);
}

/// Finds the longest number at the start of [first, last).
CROSSFOOT_INLINE constexpr number_text scan_number(char const* first, char const* last) noexcept {
  number_text text;
  text.integer = read_sign(first, last, text.negative);
  char const* at = read_digits(text.integer, last, text.low_digits);
  text.integer_digits = at - text.integer;
  if (at != last && *at == '.') {
    text.fraction = at + 1;
    at = read_digits(text.fraction, last, text.low_digits);
    text.fraction_digits = at - text.fraction;
  }
  if (text.digit_count() == 0) return text;
  text.end = at;
  if (at != last && (*at == 'e' || *at == 'E')) {
    bool downward = false;
    for (at = read_sign(at + 1, last, downward); at != last && is_digit(*at); text.end = ++at) {
      if (text.exponent < 100'000'000'000'000'000) text.exponent = text.exponent * 10 + (*at - '0');
    }
    if (downward) text.exponent = -text.exponent;
  }
  return text;
}

/// The number that the first `count` digits form, with zeros after the last that was written.
template <int N>
CROSSFOOT_HOST_DEVICE constexpr truncated<N> leading_digits(number_text const& text,
                                                            std::int64_t count) noexcept {
  truncated<N> value{};
  std::int64_t const written = lesser(count, text.digit_count());
  for (std::int64_t index = 0; index < written && !value.overflowed;) {
    int const size = static_cast<int>(lesser<std::int64_t>(written - index, +limb_digits));
    std::uint64_t chunk = 0;
    for (int i = 0; i < size; ++i) chunk = chunk * 10 + text.digit(index++);
    value.overflowed = multiply_in_place(value.whole, power_of_ten(size)[0], chunk) != 0;
  }
  // Past 20 N zeros, anything but zero has overflowed.
  value.scale_up(10, static_cast<int>(lesser<std::int64_t>(count - written, std::int64_t{20} * N)));
  return value;
}

/// floor(|text| * 10^decimals * 2^bits), for `bits` in [0, 129].
template <int N>
CROSSFOOT_HOST_DEVICE constexpr truncated<N> scaled_digits(number_text const& text, int decimals,
                                                           int bits) noexcept {
  std::int64_t const point = text.integer_digits + text.exponent + decimals;
  truncated<N> value = leading_digits<N>(text, point);
  value.scale_up(2, bits);
  // Horner's rule from the last digit: each step is a division, so the floor stays exact.
  truncated<3> fraction{};
  for (std::int64_t index = text.digit_count() - 1; index >= greater<std::int64_t>(point, 0);
       --index) {
    fraction.whole = fraction.whole + (wide<3>{text.digit(index)} << bits);
    fraction.scale_down(10, 1);
  }
  if (point < 0) fraction.scale_down(10, static_cast<int>(lesser<std::int64_t>(-point, 40)));
  value.whole = value.whole + resize<N>(fraction.whole);  // Below 2^bits, so it cannot carry.
  value.inexact = fraction.inexact;
  return value;
}

/// All the digits as one number, if there are at most 38. Only those before the last 19 are read
/// again: the rest are less than 2^64, so `low_digits` tells them.
CROSSFOOT_INLINE constexpr wide<2> all_digits(number_text const& text) noexcept {
  std::uint64_t high = 0;
  for (std::int64_t i = 0; i < text.digit_count() - limb_digits; ++i)
    high = high * 10 + text.digit(i);
  std::uint64_t const unit = power_of_ten(limb_digits)[0];
  return multiply_add(high, unit, text.low_digits - high * unit);
}

CROSSFOOT_HOST_DEVICE constexpr outcome round_long_text(number_text const& text, format const& to,
                                                        rounding mode) noexcept {
  std::int64_t const padding = text.padding(to.scale);
  if (to.radix == 10 && text.digit_count() <= max_digits && padding >= -max_digits &&
      padding <= max_digits) {
    wide<2> const size = all_digits(text);
    truncated<2> halves{size + size};
    halves.scale(10, static_cast<int>(padding));
    return round_halves(halves, text.negative, mode, to.limit());
  }
  if (to.radix == 10) {
    return round_halves(scaled_digits<2>(text, to.scale, 1), text.negative, mode, to.limit());
  }
  truncated<4> halves = scaled_digits<4>(text, 0, greater(to.scale + 1, 0));
  halves.scale_down(2, -(to.scale + 1));
  return round_halves(halves, text.negative, mode, to.limit());
}

/// The coefficient of `text`, which holds a number.
CROSSFOOT_INLINE constexpr outcome round_text(number_text const& text, format const& to,
                                              rounding mode) noexcept {
  std::int64_t const padding = text.padding(to.scale);
  if (to.radix != 10 || text.digit_count() > limb_digits || padding < 0 || padding > limb_digits) {
    return round_long_text(text, to, mode);
  }
  wide<2> const size = multiply_add(text.low_digits, power_of_ten(static_cast<int>(padding))[0]);
  return {to_int128(negate_if(size, text.negative)),
          to.limit() < size ? errc::overflow : errc::none};
}

/// The coefficient of [first, last), which must be a number and nothing else.
CROSSFOOT_INLINE constexpr outcome parse(char const* first, char const* last, format const& to,
                                         rounding mode) noexcept {
  number_text const text = scan_number(first, last);
  if (text.end == nullptr || text.end != last) return {0, errc::bad_text};
  return round_text(text, to, mode);
}

}  // namespace crossfoot::detail
