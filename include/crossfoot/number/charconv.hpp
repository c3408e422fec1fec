// Text conversion in the standard's manner: no allocation, no locale, no throw, and good in
// kernels.
#pragma once

#include <crossfoot/number/fixed.hpp>

#include <charconv>

namespace crossfoot {

/// Reads the longest number at `first`: [-] digits [. digits] [e [+-] digits], of any length.
///
/// `value` changes only on success. `ec` is `invalid_argument` if there is no number, and `ptr` is
/// then `first`; `result_out_of_range` if it does not fit; `argument_out_of_domain` if
/// `rounding::exact` would have to round.
template <detail::fixed_point T>
CROSSFOOT_HOST_DEVICE constexpr std::from_chars_result from_chars(
    char const* first, char const* last, T& value, rounding mode = rounding::exact) noexcept {
  detail::number_text const text = detail::scan_number(first, last);
  if (text.end == nullptr || *first == '+') return {first, std::errc::invalid_argument};
  detail::outcome const result = detail::round_text(text, detail::format_of<T>(), mode);
  if (result.failure == errc::overflow) return {text.end, std::errc::result_out_of_range};
  if (result.failure == errc::inexact) return {text.end, std::errc::argument_out_of_domain};
  value = T::from_coefficient(result.coefficient);
  return {text.end, std::errc{}};
}

/// Writes what `to_string` gives, which has at most 131 characters.
///
/// `ec` is `value_too_large` if there is no room, and `invalid_argument` for the invalid value.
template <detail::fixed_point T>
CROSSFOOT_HOST_DEVICE constexpr std::to_chars_result to_chars(char* first, char* last,
                                                              T value) noexcept {
  if (!value.valid()) return {last, std::errc::invalid_argument};
  char buffer[detail::text_capacity<2>];
  char* const end = buffer + sizeof buffer;
  char const* text =
      detail::print_backward(end, detail::to_wide(value.coefficient()), detail::format_of<T>());
  if (end - text > last - first) return {last, std::errc::value_too_large};
  while (text != end) *first++ = *text++;
  return {first, std::errc{}};
}

}  // namespace crossfoot
