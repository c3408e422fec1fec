// Typed fixed-point values as the oracle sees them.
#pragma once

#include "support/values.hpp"

#include <crossfoot/number/fixed.hpp>

namespace crossfoot::test {

template <class T>
big const& limit_of() {
  static big const limit = power(T::radix, T::digits) - 1;
  return limit;
}

/// The coefficient of the invalid value.
template <class T>
big invalid_bits() {
  return -power(2, 8 * sizeof(T) - 1);
}

/// Nothing if invalid.
template <class T>
std::optional<rational> value_of(T const& x) {
  if (abs(to_big(x)) > limit_of<T>()) return std::nullopt;
  return to_big(x) * unit_of(T::radix, -T::scale);
}

/// The coefficient of `value` rounded once to `T`, or that of the invalid value.
template <class T>
big expected_bits(std::optional<rational> const& value, rounding mode = rounding::exact) {
  auto const rounded =
      value ? round_to_integer(*value * unit_of(T::radix, T::scale), mode) : std::nullopt;
  return rounded && abs(*rounded) <= limit_of<T>() ? *rounded : invalid_bits<T>();
}

/// Now and then invalid, in either way.
template <class T>
T any_operand(random_values& random) {
  if (!random.one_in(40)) return from_big<T>(random.coefficient(limit_of<T>()));
  return from_big<T>(random.one_in(2) ? invalid_bits<T>() : limit_of<T>() + 1);
}

}  // namespace crossfoot::test
