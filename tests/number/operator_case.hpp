#pragma once

#include <crossfoot/number/operators.hpp>

namespace crossfoot::test {

template <class A, class B>
struct operator_case {
  A a;
  B b;

  decltype(a + b) sum, difference;
  A negated, size;
  bool order[6];

  CROSSFOOT_HOST_DEVICE void run() {
    sum = a + b;
    difference = a - b;
    negated = -a;
    size = abs(a);
    bool const compared[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    for (int i = 0; i < 6; ++i) order[i] = compared[i];
  }
};

// The same scale, a small step, a step of more than one limb, and one that nothing survives.
#define CROSSFOOT_OPERAND_PAIRS(use)       \
  use(decimal<2>, decimal<2>);             \
  use(decimal32<2>, decimal64<5>);         \
  use(decimal<25>, decimal64<-2>);         \
  use(decimal<1>, decimal<2>);             \
  use(decimal<-10>, decimal<40>);          \
  use(binary_fixed<32>, binary_fixed<32>); \
  use(binary_fixed<70>, binary_fixed<-3>)

}  // namespace crossfoot::test
