#include "support/oracle.hpp"

namespace crossfoot::test {

big power(int radix, int exponent) {
  return radix == 2 ? big{1} << exponent : pow(big{radix}, static_cast<unsigned>(exponent));
}

rational unit_of(int radix, int exponent) {
  rational const size{power(radix, std::abs(exponent))};
  return exponent >= 0 ? size : 1 / size;
}

big from_bytes(void const* bytes, std::size_t size, bool is_signed) {
  auto const* const first = static_cast<unsigned char const*>(bytes);
  big value;
  import_bits(value, first, first + size, 8, false);
  return is_signed && first[size - 1] >= 0x80 ? value - (big{1} << 8 * size) : value;
}

void to_bytes(big const& value, void* bytes, std::size_t size) {
  big const modulus = big{1} << 8 * size;
  std::memset(bytes, 0, size);
  export_bits((value % modulus + modulus) % modulus, static_cast<unsigned char*>(bytes), 8, false);
}

namespace {

std::optional<big> round_quotient(big const& top, big const& bottom, rounding mode) {
  big toward_zero, rest;
  divide_qr(top, bottom, toward_zero, rest);
  if (rest == 0) return toward_zero;
  big const away = toward_zero + top.sign();
  int const past_half = (2 * abs(rest)).compare(bottom);
  switch (mode) {
    case rounding::half_even:
      return past_half > 0 || (past_half == 0 && away % 2 == 0) ? away : toward_zero;
    case rounding::half_up:
      return past_half >= 0 ? away : toward_zero;
    case rounding::half_down:
      return past_half > 0 ? away : toward_zero;
    case rounding::up:
      return away;
    case rounding::down:
      return toward_zero;
    case rounding::ceiling:
      return std::max(away, toward_zero);
    case rounding::floor:
      return std::min(away, toward_zero);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<big> round_to_integer(rational const& value, rounding mode) {
  return round_quotient(numerator(value), denominator(value), mode);
}

big subnormal_units(double value) {
  int exponent = 0;
  auto const digits = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  int const shift = exponent - 53 + 1074;
  big const size = shift >= 0 ? big{std::abs(digits)} << shift : big{std::abs(digits)} >> -shift;
  return digits < 0 ? -size : size;
}

template <class Float>
Float nearest(big const& numerator, big const& denominator) {
  using limits = std::numeric_limits<Float>;
  if (numerator == 0) return 0;
  big const size = abs(numerator);
  int top = static_cast<int>(msb(size)) - static_cast<int>(msb(denominator));
  if (top >= 0 ? size < denominator << top : size << -top < denominator) --top;
  int const last_place = std::max(top + 1, limits::min_exponent) - limits::digits;
  big const digits = *round_quotient(size << std::max(-last_place, 0),
                                     denominator << std::max(last_place, 0), rounding::half_even);
  Float const result =
      std::ldexp(static_cast<Float>(digits.convert_to<std::int64_t>()), last_place);
  return numerator < 0 ? -result : result;
}

template float nearest(big const&, big const&);
template double nearest(big const&, big const&);

std::string decimal_text(big const& coefficient, int scale) {
  if (scale <= 0) return (coefficient * power(10, -scale)).str();
  std::string digits = abs(coefficient).str();
  if (std::ssize(digits) <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
  digits.insert(digits.size() - scale, ".");
  return (coefficient < 0 ? "-" : "") + digits;
}

}  // namespace crossfoot::test
