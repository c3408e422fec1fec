#pragma once

#include <crossfoot/number/division.hpp>

namespace crossfoot::test {

template <int N>
struct wide_case {
  detail::wide<N> a, b;
  detail::wide<2> divisor;
  int shift;

  detail::wide<N> sum, difference, doubled, cancelled, left, right, quotient;
  detail::wide<2 * N> product, square;
  detail::wide<2> remainder;
  bool less;
  int width;

  CROSSFOOT_HOST_DEVICE void run() {
    sum = a + b;
    difference = a - b;
    product = a * b;
    // Operands that the compiler knows to be equal are what a missing `&` in a chain gets wrong.
    detail::wide<N> same{};
    for (int i = 0; i < N; ++i) same[i] = a[0];
    doubled = same + same;
    cancelled = a - same;
    square = same * same;
    left = a << shift;
    right = a >> shift;
    quotient = a;
    remainder = divide_in_place(quotient, divisor);
    less = a < b;
    width = bit_width(a);
  }
};

}  // namespace crossfoot::test
