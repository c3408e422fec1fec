// Decimal literals, checked at compile time.
#pragma once

#include <crossfoot/number/fixed.hpp>

namespace crossfoot {
namespace detail {

struct literal {
  int scale;
  outcome value;
};

template <char... Characters>
CROSSFOOT_HOST_DEVICE constexpr literal read_literal() noexcept {
  char const written[] = {Characters...};
  char text[sizeof written] = {};
  char* last = text;
  for (char const c : written) {
    if (c != '\'') *last++ = c;
  }
  number_text const number = scan_number(text, last);
  std::int64_t const decimals = greater<std::int64_t>(number.fraction_digits - number.exponent, 0);
  int const scale = static_cast<int>(lesser<std::int64_t>(decimals, max_scale(10)));
  return {scale, parse(text, last, {10, scale, max_digits}, rounding::exact)};
}

}  // namespace detail

inline namespace literals {

/// A `decimal` with the decimals that are written: `19.90_dec` is a `decimal<2>`.
template <char... Characters>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr auto operator""_dec() noexcept {
  constexpr detail::literal read = detail::read_literal<Characters...>();
  static_assert(read.value.failure == errc::none,
                "crossfoot: a _dec literal is in base ten, with at most 38 digits and 76 decimals");
  return decimal<read.scale>::from_coefficient(read.value.coefficient);
}

}  // namespace literals
}  // namespace crossfoot
