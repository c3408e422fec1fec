// Right values of text and of roundings. Nothing here calls the library's parsers or arithmetic.
#pragma once

#include "support/oracle.hpp"
#include "target.hpp"

namespace crossfoot::fuzz {

using test::big;
using test::rational;

/// digits * 10^exponent, written in `length` characters.
struct written_number {
  std::size_t length = 0;  ///< Zero if there is no number.
  big digits;
  int exponent = 0;

  [[nodiscard]] rational value() const { return digits * test::unit_of(10, exponent); }
};

/// The longest number at the start of `text`. An exponent stops growing once the number overflows
/// every type, or lies below half of any last place.
inline written_number read_number(std::string_view text) {
  std::size_t at = 0;
  auto const skip = [&](std::string_view any) {
    bool const found = at < text.size() && any.find(text[at]) != any.npos;
    at += found ? 1 : 0;
    return found;
  };
  auto const take_digits = [&](big& value) {
    int count = 0;
    for (; skip("0123456789"); ++count) value = 10 * value + (text[at - 1] - '0');
    return count;
  };
  written_number number;
  bool const negative = skip("+-") && text[0] == '-';
  int const whole = take_digits(number.digits);
  int const decimals = skip(".") ? take_digits(number.digits) : 0;
  if (whole + decimals == 0) return {};
  if (negative) number.digits = -number.digits;
  number.length = at;
  number.exponent = -decimals;
  if (!skip("eE")) return number;
  int const sign = skip("+-") && text[at - 1] == '-' ? -1 : 1;
  big exponent;
  if (take_digits(exponent) == 0) return number;
  number.length = at;
  number.exponent += sign * std::min(exponent, big{200 + whole + decimals}).convert_to<int>();
  return number;
}

/// What a cell of a ledger means if it is an amount at all: its digits, mark, exponent and sign.
inline written_number read_amount(std::string_view spelled, char mark) {
  std::string bare{spelled};  // Without the capitals of R$ or C$.
  for (std::size_t at = bare.find('$');
       at != bare.npos && at > 0 && bare[at - 1] >= 'A' && bare[at - 1] <= 'Z';)
    bare.erase(--at, 1);
  std::string_view cell = bare;
  cell = cell.substr(0, cell.find_first_of("rR"));  // The point of "CR." is no decimal mark.
  std::size_t const letter = std::min(cell.find_first_of("eE"), cell.size());
  std::size_t const end = std::min(cell.find_first_not_of("0123456789", letter + 2), cell.size());
  std::string const rest = std::string{cell.substr(0, letter)}.append(cell.substr(end));
  // Dashes after a mark that ends the number stand for its decimals.
  std::size_t const point = rest.find(mark);
  bool const is_whole =
      letter == cell.size() && rest.find_first_of("0123456789", point) == rest.npos;
  std::size_t const minus = std::min(rest.find('-'), rest.find("−"));
  bool const negative =
      rest.find_first_of("(cC") != rest.npos || minus < (is_whole ? point : rest.npos);
  std::string plain = negative ? "-" : "+";
  for (char const byte : rest) {
    if (byte == mark || (byte >= '0' && byte <= '9')) plain += byte == mark ? '.' : byte;
  }
  plain += cell.substr(letter, end - letter);
  written_number number = read_number(plain);
  FUZZ_REQUIRE(number.length == plain.size());
  return number;
}

inline detail::format take_format(input& from, int radix) {
  int const digits = from.one_of({38, 18, 9});
  int const most = radix == 2 ? 128 : 76;
  return {radix, from.between(-most, most), radix == 2 ? 127 : digits};
}

inline big largest_of(detail::format const& type) {
  return test::power(type.radix, type.digits) - 1;
}

/// `result` must be `units` of the last place of `to`, rounded once, or else the right failure.
inline void require_rounded(detail::outcome const& result, rational const& units,
                            detail::format const& to, rounding mode) {
  auto const rounded = test::round_to_integer(units, mode);
  if (abs(rounded ? *rounded : *test::round_to_integer(units, rounding::down)) > largest_of(to)) {
    return FUZZ_REQUIRE(result.failure == errc::overflow);
  }
  FUZZ_REQUIRE(result.failure == (rounded ? errc::none : errc::inexact));
  FUZZ_REQUIRE(!rounded || test::to_big(result.coefficient) == *rounded);
}

}  // namespace crossfoot::fuzz
