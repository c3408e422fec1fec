#include "ledger/cells/spelling.hpp"

#include "ledger/cells/text.hpp"

#include <crossfoot/number/parse.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <utility>

namespace crossfoot::ledger {
namespace {

using detail::is_digit;

/// For algorithms. A function that is always inlined cannot be called through a pointer.
constexpr auto digit_test = [](char byte) { return is_digit(byte); };

constexpr char32_t minus_sign = U'\u2212';

bool is_mark(char32_t character) noexcept { return character == '.' || character == ','; }

/// Spaces of any width are one separator, and so are both apostrophes. Zero for anything else.
char separator_of(char32_t character) noexcept {
  if (is_mark(character)) return static_cast<char>(character);
  if (character == '\'' || character == U'\u2019') return '\'';
  bool const is_gap = character == ' ' || character == U'\u00a0' || character == U'\u2009' ||
                      character == U'\u202f';
  return is_gap ? ' ' : 0;
}

bool is_dash(char32_t character) noexcept {
  return character == '-' || character == minus_sign ||
         (character >= U'\u2010' && character <= U'\u2015');
}

bool ends_in_mark(std::string_view digits) noexcept {
  return digits.ends_with('.') || digits.ends_with(',');
}

std::string_view take_front(std::string_view& text, std::size_t size) noexcept {
  std::string_view const front{text.data(), size};
  text.remove_prefix(size);
  return front;
}

std::string_view take_digits(std::string_view& text) noexcept {
  return take_front(text, std::ranges::find_if_not(text, digit_test) - text.begin());
}

/// The currency symbol that begins the text, if any. Up to three capitals may precede $, as in R$.
std::string_view take_currency(std::string_view& text) noexcept {
  std::size_t const capitals = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (capitals == text.npos) return {};
  if (capitals <= 3 && text[capitals] == '$') return take_front(text, capitals + 1);
  std::string_view rest = text;
  char32_t const character = take_character(rest);
  bool const is_symbol =
      character == U'円' || character == U'元' ||
      (character != bad_byte &&
       utf8proc_category(static_cast<utf8proc_int32_t>(character)) == UTF8PROC_CATEGORY_SC);
  return take_front(text, is_symbol ? text.size() - rest.size() : 0);
}

/// Digits and marks, with the spaces and apostrophes that have a digit after them.
std::string_view take_number(std::string_view& text) noexcept {
  std::string_view rest = text;
  for (take_digits(rest); !rest.empty(); take_digits(rest)) {
    std::string_view after = rest;
    char const separator = separator_of(take_character(after));
    if (!is_mark(separator) && (separator == 0 || after.empty() || !is_digit(after[0]))) break;
    rest = after;
  }
  return take_front(text, text.size() - rest.size());
}

std::string_view take_exponent(std::string_view& text) noexcept {
  if (!text.starts_with('e') && !text.starts_with('E')) return {};
  std::string_view rest = text;
  rest.remove_prefix(text.size() > 1 && (text[1] == '-' || text[1] == '+') ? 2 : 1);
  return take_digits(rest).empty() ? "" : take_front(text, text.size() - rest.size());
}

bool skip_dash(std::string_view& text) noexcept {
  std::string_view rest = text;
  if (rest.empty() || !is_dash(take_character(rest))) return false;
  text = rest;
  return true;
}

/// In threes, or in India's twos before the last three. No group comes after a leading zero.
bool is_grouped(std::string_view whole, char mark) noexcept {
  std::string_view const first = take_digits(whole);
  if (whole.empty()) return true;
  if (first.empty() || first.size() > 3 || first[0] == '0') return false;
  char used = 0;
  bool in_threes = true;
  bool in_twos = first.size() <= 2;
  for (;;) {
    char const separator = separator_of(take_character(whole));
    if (separator == mark || (used != 0 && separator != used)) return false;
    used = separator;
    std::size_t const size = take_digits(whole).size();
    if (whole.empty()) return size == 3 && (in_threes || (in_twos && used == ','));
    in_threes = in_threes && size == 3;
    in_twos = in_twos && size == 2;
  }
}

}  // namespace

/// Returns false at a second sign or currency. It stops at anything that is no such mark.
bool spelling::take_marks(std::string_view& text, bool in_front) noexcept {
  auto const set_sign = [&](bool negative) {
    negative_ = negative;
    return !std::exchange(has_sign_, true);
  };
  for (text = trim(text); !text.empty(); text = trim(text)) {
    std::string_view rest = text;
    char32_t const character = take_character(rest);
    char32_t const letter = character | 0x20;
    if (character == '-' || character == '+' || character == minus_sign) {
      // In `12, -` and `12,---` it could be a sign or stand for the decimals.
      if (character != '+' && ends_in_mark(digits_) && exponent_.empty()) return false;
      if (!set_sign(character != '+')) return false;
    } else if (in_front && character == '(') {
      if (!set_sign(true)) return false;
      in_brackets_ = true;
    } else if (!in_front && in_brackets_ && character == ')') {
      in_brackets_ = false;
    } else if (!in_front && (letter == 'c' || letter == 'd') &&
               (rest == "R" || rest == "r" || rest == "R." || rest == "r.")) {
      if (!set_sign(letter == 'c')) return false;
      has_side_ = true;
      rest = {};
    } else {
      rest = text;
      std::string_view const symbol = take_currency(rest);
      if (symbol.empty()) break;
      if (!std::exchange(currency_, symbol).empty()) return false;
    }
    text = rest;
  }
  return true;
}

std::optional<spelling> spelling::of(std::string_view cell) noexcept {
  spelling found;
  if (!found.take_marks(cell, true)) return {};
  found.digits_ = take_number(cell);
  if (ends_in_mark(found.digits_) && skip_dash(cell)) {
    skip_dash(cell);  // `12,-` and `12,--` are whole amounts.
  } else {
    found.exponent_ = take_exponent(cell);
  }
  if (!found.take_marks(cell, false) || !cell.empty() || found.in_brackets_) return {};
  if (std::ranges::none_of(found.digits_, digit_test)) return {};
  return found;
}

bool spelling::fits(char mark) const noexcept {
  std::size_t const point = std::min(digits_.rfind(mark), digits_.size());
  std::string_view const whole{digits_.data(), point};
  std::string_view fraction = digits_;
  fraction.remove_prefix(std::min(point + 1, digits_.size()));
  return std::ranges::all_of(fraction, digit_test) &&
         (exponent_.empty() ? is_grouped(whole, mark) : std::ranges::all_of(whole, digit_test));
}

void spelling::write_plain(char mark, std::string& text) const {
  text.assign(negative_ ? 1 : 0, '-');
  for (char const byte : digits_) {
    if (is_digit(byte) || byte == mark) text += byte == mark ? '.' : byte;
  }
  text += exponent_;
}

bool is_amount(std::string_view cell) noexcept {
  auto const spelled = spelling::of(cell);
  return spelled && (spelled->fits('.') || spelled->fits(','));
}

bool is_no_amount(std::string_view cell) noexcept {
  std::string_view text = trim(cell);
  if (text.empty()) return true;
  if (is_digit(text.back())) return false;
  int dashes = 0;
  int symbols = 0;
  for (; !text.empty(); text = trim(text)) {
    bool const is_symbol = !take_currency(text).empty();
    if (!is_symbol && !skip_dash(text)) return false;
    ++(is_symbol ? symbols : dashes);
  }
  return dashes == 1 && symbols <= 1;
}

}  // namespace crossfoot::ledger
