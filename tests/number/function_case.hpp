#pragma once

#include <crossfoot/number.hpp>

namespace crossfoot::test {

/// The public functions on `A` and `B`, with results of `Scale`.
template <class A, class B, int Scale>
struct function_case {
  using result = fixed<int128, A::radix, Scale>;
  using other_radix = std::conditional_t<A::radix == 2, decimal64<3>, binary_fixed<20>>;

  A a;
  B b, c;
  std::int64_t count;
  double real;
  rounding mode;

  decltype(a * b) product;
  decltype(a * count) multiple;
  decltype(a + b) rest, widened;
  result rounded_product, quotient, proportion, root, rescaled;
  fixed<int128, A::radix, B::scale> stepped;
  B narrowed, from_count, binary, shortest, reread;
  other_radix converted;
  double as_double;
  std::size_t hash;

  CROSSFOOT_HOST_DEVICE void run() {
    product = a * b;
    multiple = count * a;
    rest = remainder(a, b);
    widened = static_cast<decltype(widened)>(a);
    rounded_product = multiply<Scale>(a, b, mode);
    quotient = divide<Scale>(a, b, mode);
    proportion = multiply_divide<Scale>(a, b, c, mode);
    root = sqrt<Scale>(a, mode);
    rescaled = rescale<Scale>(a, mode);
    stepped = round_to_increment(a, b, mode);
    narrowed = rescale<B>(a, mode);
    converted = rescale<other_radix>(a, mode);
    from_count = B{count};
    binary = B::from_double(real, mode);
    shortest = B::from_shortest(real, mode);
    as_double = a.valid() ? to_double(a) : 0;
    hash = std::hash<A>{}(a);
    char text[131];
    auto const written = to_chars(text, text + sizeof text, a);
    reread = B::invalid();
    if (written.ec == std::errc{}) from_chars(text, written.ptr, reread, mode);
  }
};

#define CROSSFOOT_FUNCTION_TYPES(use)   \
  use(decimal<2>, decimal<6>, 4);       \
  use(decimal32<-2>, decimal64<3>, -1); \
  use(binary_fixed<40>, binary_fixed<-3>, 16)

/// Where the host would throw, a kernel gives a value.
struct exit_case {
  decimal<2> value;
  rounding mode;

  float as_float;
  double as_double;
  std::int32_t whole;

  CROSSFOOT_HOST_DEVICE void run() {
    as_float = to_float(value);
    as_double = to_double(value);
    whole = to_integer<std::int32_t>(value, mode);
  }
};

}  // namespace crossfoot::test
