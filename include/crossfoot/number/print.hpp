// Coefficient to text: every digit, in plain notation.
#pragma once

#include <crossfoot/number/rounding.hpp>

namespace crossfoot::detail {

/// Room for any text of a coefficient of N limbs: its digits, the zeros or fraction digits that a
/// scale adds, a sign and a point.
template <int N>
inline constexpr int text_capacity = 20 * N + 2 * max_scale(2) + 3;

/// Writes size * 10^-decimals so that it ends at `last`, and returns where it begins.
template <int N>
CROSSFOOT_HOST_DEVICE constexpr char* print_backward(char* last, wide<N> size, int decimals,
                                                     bool negative) noexcept {
  if (!is_zero(size)) {
    for (; decimals < 0; ++decimals) *--last = '0';
  }
  int written = 0;
  auto const put = [&](std::uint64_t& digits) {
    *--last = static_cast<char>('0' + digits % 10);
    digits /= 10;
    if (++written == decimals) *--last = '.';
  };
  while (!is_filled(size, 1)) {
    std::uint64_t digits = divide_in_place(size, power_of_ten_divisor(limb_digits));
    for (int i = 0; i < limb_digits; ++i) put(digits);
  }
  do {
    put(size[0]);
  } while (size[0] != 0 || written <= decimals);
  if (negative) *--last = '-';
  return last;
}

/// The same for a signed coefficient. Radix 10 shows `scale` decimals, and radix 2 as many as the
/// exact value needs.
template <int N>
CROSSFOOT_HOST_DEVICE constexpr char* print_backward(char* last, wide<N> const& coefficient,
                                                     format const& type) noexcept {
  bool const negative = is_negative(coefficient);
  if (type.radix == 10) return print_backward(last, magnitude(coefficient), type.scale, negative);
  // c / 2^s = c 10^s / 2^s / 10^s, and 10^128 needs 7 limbs.
  truncated<N + 7> size{resize<N + 7>(magnitude(coefficient))};
  int decimals = type.scale;
  for (; decimals > 0 && (size.whole[0] & 1) == 0; --decimals) size.whole = size.whole >> 1;
  size.scale_up(10, decimals);
  size.scale(2, -decimals);
  return print_backward(last, size.whole, greater(decimals, 0), negative);
}

template <int N>
std::string print(wide<N> const& coefficient, format const& type) {
  char buffer[text_capacity<N>];
  char* const last = buffer + text_capacity<N>;
  return {print_backward(last, coefficient, type), last};
}

}  // namespace crossfoot::detail
