// Right answers from Boost.Multiprecision. Nothing here calls the library's arithmetic.
#pragma once

#include "support/prelude.hpp"

#include <crossfoot/number/rounding.hpp>

namespace crossfoot::test {

using big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;
using rational = boost::multiprecision::number<boost::multiprecision::cpp_rational_backend,
                                               boost::multiprecision::et_off>;

/// For an exponent that is not negative.
big power(int radix, int exponent);
/// radix^exponent.
rational unit_of(int radix, int exponent);

/// Little-endian bytes as a number, and back modulo 2^(8 size).
big from_bytes(void const* bytes, std::size_t size, bool is_signed = true);
void to_bytes(big const& value, void* bytes, std::size_t size);

template <class T>
big to_big(T const& value, bool is_signed = true) {
  return from_bytes(&value, sizeof value, is_signed);
}

template <class T>
T from_big(big const& value) {
  T result;
  to_bytes(value, &result, sizeof result);
  return result;
}

/// Nothing if `mode` is `exact` and `value` is no integer.
std::optional<big> round_to_integer(rational const& value, rounding mode);

/// A finite double, in units of 2^-1074.
big subnormal_units(double value);

/// The nearest float or double to numerator / denominator, ties to even; +0 for zero.
template <class Float>
Float nearest(big const& numerator, big const& denominator);

/// coefficient * 10^-scale in plain notation.
std::string decimal_text(big const& coefficient, int scale);

}  // namespace crossfoot::test
