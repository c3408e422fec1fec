// Decimal text parses to the value that Boost gives it, and prints as text of the same value.
//
// Input: a rounding, a radix, a format, the text.
#include "numbers.hpp"

#include <crossfoot/number/parse.hpp>
#include <crossfoot/number/print.hpp>

namespace crossfoot::fuzz::decimal_text {

void check_printing(int128 coefficient, detail::format const& type) {
  std::string const text = detail::print(detail::to_wide(coefficient), type);
  written_number const number = read_number(text);
  FUZZ_REQUIRE(number.length == text.size() && text.size() <= 131);
  FUZZ_REQUIRE(number.value() * test::unit_of(type.radix, type.scale) == test::to_big(coefficient));
  FUZZ_REQUIRE(type.radix == 2 ||
               text == test::decimal_text(test::to_big(coefficient), type.scale));
  auto const again = detail::parse(text.data(), text.data() + text.size(), type, rounding::exact);
  FUZZ_REQUIRE(again.failure == errc::none && again.coefficient == coefficient);
}

void check(input from) {
  auto const mode = static_cast<rounding>(from.between(0, 7));
  detail::format const type = take_format(from, from.one_of({10, 2}));
  std::string_view const text = from.text();
  char const* const first = text.data();

  written_number const number = read_number(text);
  char const* const end = detail::scan_number(first, first + text.size()).end;
  FUZZ_REQUIRE(end == (number.length == 0 ? nullptr : first + number.length));
  bool const is_refused =
      detail::parse(first, first + text.size(), type, mode).failure == errc::bad_text;
  FUZZ_REQUIRE(is_refused == (number.length == 0 || number.length < text.size()));
  if (number.length == 0) return;

  detail::outcome const result = detail::parse(first, end, type, mode);
  require_rounded(result, number.value() * test::unit_of(type.radix, type.scale), type, mode);
  if (result.failure == errc::none) check_printing(result.coefficient, type);
}

}  // namespace crossfoot::fuzz::decimal_text

#ifndef CROSSFOOT_REPLAY
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  crossfoot::fuzz::decimal_text::check({data, size});
  return 0;
}
#endif
