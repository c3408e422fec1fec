#pragma once

#include <crossfoot/number/parse.hpp>
#include <crossfoot/number/print.hpp>

namespace crossfoot::test {

/// The format is a run-time value, so that one case covers every scale.
struct text_case {
  static constexpr int capacity = detail::text_capacity<2>;

  detail::format type;
  rounding mode;
  char text[200];
  int length;

  detail::outcome parsed;
  char printed[capacity];
  int printed_from;

  CROSSFOOT_HOST_DEVICE void run() {
    parsed = detail::parse(text, text + length, type, mode);
    auto const coefficient = detail::to_wide(parsed.failure == errc::none ? parsed.coefficient : 0);
    printed_from =
        static_cast<int>(print_backward(printed + capacity, coefficient, type) - printed);
  }
};

}  // namespace crossfoot::test
