// Fixed-point arithmetic gives Boost's exact result, rounded once, or the right failure.
//
// Input: an operation, a rounding, a radix, a format, an exponent, three coefficients.
#include "numbers.hpp"

#include <crossfoot/number/arithmetic.hpp>
#include <crossfoot/number/conversion.hpp>
#include <crossfoot/number/operators.hpp>

namespace crossfoot::fuzz::arithmetic {

using test::to_big;

/// Any bits, or a number near a multiple of a power of ten, where ties and limits lie.
int128 take_coefficient(input& from, detail::format const& widest) {
  big value = to_big(from.number<int128>()) / test::power(2, from.between(0, 127));
  value = value * test::power(10, from.between(0, 38)) + from.between(-2, 2);
  return test::from_big<int128>(value % (largest_of(widest) + 1));
}

struct operands {
  explicit operands(input& from)
      : mode{static_cast<rounding>(from.between(0, 7))},
        to{take_format(from, from.one_of({10, 2}))},
        widest{to.radix, 0, to.radix == 2 ? 127 : 38},
        exponent{from.between(-4 * detail::max_scale(to.radix), 4 * detail::max_scale(to.radix))},
        a{take_coefficient(from, widest)},
        b{take_coefficient(from, widest)},
        c{take_coefficient(from, widest)},
        scaled{to_big(a) * test::unit_of(to.radix, exponent)} {}

  void require_quotient(detail::outcome const& result, rational const& top, int128 bottom) const {
    if (bottom == 0) return FUZZ_REQUIRE(result.failure == errc::division_by_zero);
    require_rounded(result, top / to_big(bottom), to, mode);
  }

  rounding mode;
  detail::format to, widest;
  int exponent;
  int128 a, b, c;
  rational scaled;  ///< a * radix^exponent.
};

void products(operands const& x) {
  rational const product = x.scaled * to_big(x.b);
  require_rounded(detail::multiply(x.a, x.b, x.exponent, x.to, x.mode), product, x.to, x.mode);
  x.require_quotient(detail::multiply_divide(x.a, x.b, x.c, x.exponent, x.to, x.mode), product,
                     x.c);
}

void quotient(operands const& x) {
  x.require_quotient(detail::divide(x.a, x.b, x.exponent, x.to, x.mode), x.scaled, x.b);
}

void remainder(operands const& x) {
  detail::outcome const result = detail::remainder(x.a, x.b, x.exponent, x.to.radix);
  if (x.b == 0) return FUZZ_REQUIRE(result.failure == errc::division_by_zero);
  big const top = to_big(x.a) * test::power(x.to.radix, std::max(x.exponent, 0));
  big const bottom = to_big(x.b) * test::power(x.to.radix, std::max(-x.exponent, 0));
  FUZZ_REQUIRE(result.failure == errc::none && to_big(result.coefficient) == top % bottom);
}

void root(operands const& x) {
  detail::outcome const result = detail::square_root(x.a, x.exponent, x.to, x.mode);
  if (x.a < 0) return FUZZ_REQUIRE(result.failure == errc::invalid_value);
  // A root between two multiples of 1/2 rounds as their midpoint does.
  big const halves = sqrt(*test::round_to_integer(4 * x.scaled, rounding::down));
  rational const alike{2 * halves + (halves * halves == 4 * x.scaled ? 0 : 1), 4};
  require_rounded(result, alike, x.to, x.mode);
}

void increment(operands const& x) {
  auto const result = detail::round_to_increment(x.a, x.b, x.exponent, x.to, x.mode);
  if (x.b < 0) return FUZZ_REQUIRE(result.failure == errc::invalid_value);
  auto const steps =
      x.b == 0 ? std::nullopt : test::round_to_integer(x.scaled / to_big(x.b), x.mode);
  if (!steps) return x.require_quotient(result, x.scaled, x.b);
  require_rounded(result, *steps * to_big(x.b), x.to, x.mode);
}

/// The steps of `operator+`, for scales that differ by less than the digits of a type.
void sum(operands const& x) {
  int const shift = std::abs(x.exponent) % x.widest.digits;
  auto const exact = detail::align(x.a, x.to.radix, shift) + detail::align(x.b, x.to.radix, 0);
  require_rounded(detail::narrow(exact, x.to.limit()),
                  to_big(x.a) * test::power(x.to.radix, shift) + to_big(x.b), x.to, x.mode);
}

void conversion(operands const& x) {
  int const radix = x.b < 0 ? 2 : 10;
  detail::format const to{radix, x.exponent % (detail::max_scale(radix) + 1),
                          radix == 2 ? 127 : 38};
  detail::format const from{x.to.radix, x.to.scale, x.widest.digits};
  rational const value = to_big(x.a) / test::unit_of(from.radix, from.scale);
  require_rounded(detail::convert(x.a, from, to, x.mode), value * test::unit_of(radix, to.scale),
                  to, x.mode);
  double const nearest = test::nearest<double>(numerator(value), denominator(value));
  FUZZ_REQUIRE(std::bit_cast<std::uint64_t>(detail::to_float<double>(x.a, from)) ==
               std::bit_cast<std::uint64_t>(nearest));
  require_rounded(
      detail::from_float(nearest, to, x.mode),
      test::subnormal_units(nearest) * test::unit_of(2, -1074) * test::unit_of(radix, to.scale), to,
      x.mode);
}

void check(input from) {
  auto const operation =
      from.one_of({&products, &quotient, &remainder, &root, &increment, &sum, &conversion});
  operation(operands{from});
}

}  // namespace crossfoot::fuzz::arithmetic

#ifndef CROSSFOOT_REPLAY
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  crossfoot::fuzz::arithmetic::check({data, size});
  return 0;
}
#endif
