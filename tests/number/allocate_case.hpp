#pragma once

#include <crossfoot/number/allocate.hpp>

namespace crossfoot::test {

template <class T, class Weight>
struct allocate_case {
  static constexpr int capacity = 24;

  T amount;
  Weight weights[capacity];
  std::size_t count;

  T parts[capacity];
  bool done;

  CROSSFOOT_HOST_DEVICE void run() { done = allocate(amount, weights, count, parts); }
};

/// The division behind a share, whose divisor is a total of weights.
struct share_case {
  detail::wide<4> dividend;
  detail::wide<3> divisor;

  detail::wide<4> quotient;
  detail::wide<3> remainder;

  CROSSFOOT_HOST_DEVICE void run() {
    quotient = dividend;
    remainder = divide_in_place(quotient, divisor);
  }
};

}  // namespace crossfoot::test
