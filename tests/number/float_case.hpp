#pragma once

#include <crossfoot/number/conversion.hpp>

namespace crossfoot::test {

template <class Float>
struct float_case {
  Float value;
  int128 coefficient;
  detail::format type;
  rounding mode;

  detail::outcome binary, shortest;
  Float converted;

  CROSSFOOT_HOST_DEVICE void run() {
    binary = detail::from_float(value, type, mode);
    shortest = detail::from_shortest(value, type, mode);
    converted = detail::to_float<Float>(coefficient, type);
  }
};

}  // namespace crossfoot::test
