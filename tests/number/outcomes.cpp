#include "number/outcomes.hpp"

#include <charconv>

namespace crossfoot::test {

detail::format any_format(random_values& random, int radix) {
  int const most = random.one_in(3) ? detail::max_scale(radix) : random.one_in(2) ? 20 : 6;
  int const digits = radix == 2 ? 127 : std::array{9, 18, 38, 38, 38}[random.below(5)];
  return {radix, random.between(random.one_in(2) ? 0 : -most, most), digits};
}

rounding any_mode(random_values& random) { return static_cast<rounding>(random.below(8)); }

big largest_coefficient(detail::format const& type) { return power(type.radix, type.digits) - 1; }

std::string shown(errc failure) { return "failure " + std::to_string(static_cast<int>(failure)); }

std::string shown(detail::outcome const& result) {
  return result.failure == errc::none ? to_big(result.coefficient).str() : shown(result.failure);
}

std::string expected_outcome(rational const& units, detail::format const& to, rounding mode) {
  auto const rounded = round_to_integer(units, mode);
  big const size = abs(rounded ? *rounded : *round_to_integer(units, rounding::down));
  if (size > largest_coefficient(to)) return shown(errc::overflow);
  return rounded ? rounded->str() : shown(errc::inexact);
}

rational root_for_rounding(rational const& square) {
  big const halves = boost::multiprecision::sqrt(*round_to_integer(4 * square, rounding::down));
  return rational{2 * halves + (halves * halves == 4 * square ? 0 : 1), 4};
}

rational binary_value(double value) {
  int exponent = 0;
  auto const digits = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  return digits * unit_of(2, exponent - 53);
}

template <class Float>
rational shortest_value(Float value) {
  char buffer[40];
  char* const end =
      std::to_chars(buffer, std::end(buffer), value, std::chars_format::scientific).ptr;
  std::string digits{buffer, std::find(buffer, end, 'e')};
  int const exponent = std::stoi(std::string{buffer + digits.size() + 1, end});
  std::erase(digits, '.');
  int const decimals = static_cast<int>(digits.size()) - (digits[0] == '-' ? 2 : 1);
  return std::stoll(digits) * unit_of(10, exponent - decimals);
}

template rational shortest_value(float);
template rational shortest_value(double);

}  // namespace crossfoot::test
