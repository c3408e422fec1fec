#pragma once

#include <crossfoot/number/operators.hpp>

namespace crossfoot::test {

enum class operation {
  multiply,
  divide,
  multiply_divide,
  remainder,
  square_root,
  round_to_increment,
  convert,
  add,
  compare
};

/// Formats are run-time values, so that one case covers every scale.
struct arithmetic_case {
  operation what;
  int128 a, b, c;
  int exponent;         ///< As the function takes it. To add or compare: that of `b` over `a`.
  detail::format from;  ///< Of `a`, to convert it; of the exact sum, to add.
  detail::format to;
  rounding mode;

  detail::outcome result;

  CROSSFOOT_HOST_DEVICE void run() {
    switch (what) {
      case operation::multiply:
        result = detail::multiply(a, b, exponent, to, mode);
        break;
      case operation::divide:
        result = detail::divide(a, b, exponent, to, mode);
        break;
      case operation::multiply_divide:
        result = detail::multiply_divide(a, b, c, exponent, to, mode);
        break;
      case operation::remainder:
        result = detail::remainder(a, b, exponent, to.radix);
        break;
      case operation::square_root:
        result = detail::square_root(a, exponent, to, mode);
        break;
      case operation::round_to_increment:
        result = detail::round_to_increment(a, b, exponent, to, mode);
        break;
      case operation::compare:
        result = {is_negative(sum(-b)) ? -1 : is_zero(sum(-b)) ? 0 : 1};
        break;
      default:
        result = what == operation::add ? narrow(sum(b), from.limit()) : detail::outcome{a};
        if (result.failure == errc::none) result = convert(result.coefficient, from, to, mode);
    }
  }

  /// The steps of `operator+`.
  CROSSFOOT_HOST_DEVICE detail::wide<3> sum(int128 other) const {
    return detail::align(a, to.radix, detail::greater(-exponent, 0)) +
           detail::align(other, to.radix, detail::greater(exponent, 0));
  }
};

}  // namespace crossfoot::test
