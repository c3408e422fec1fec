#include "ledger/cells/text.hpp"

#include "ledger/diagnostic.hpp"

#include <crossfoot/number/parse.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

namespace crossfoot::ledger {
namespace {

utf8proc_uint8_t const* bytes_of(std::string_view text) noexcept {
  return reinterpret_cast<utf8proc_uint8_t const*>(text.data());
}

utf8proc_category_t category(char32_t character) noexcept {
  return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

bool is_space(char32_t character) noexcept {
  if (character < 0x80) return character == ' ' || (character >= '\t' && character <= '\r');
  return category(character) == UTF8PROC_CATEGORY_ZS;
}

/// Composes valid UTF-8, with any further `steps`. utf8proc_map would do the same, but it sorts
/// combining marks in quadratic time.
std::string map_text(std::string_view text, int steps) {
  auto const options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | steps);
  std::vector<utf8proc_int32_t> points;
  while (!text.empty()) {
    std::array<utf8proc_int32_t, 18> parts{};  // The longest decomposition in Unicode.
    auto const size = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(take_character(text)),
                                              parts.data(), parts.size(), options, nullptr);
    points.insert(points.end(), parts.begin(), parts.begin() + size);
  }
  auto const rank = [](auto point) { return utf8proc_get_property(point)->combining_class; };
  for (auto first = points.begin(); first != points.end();) {
    auto const last = std::ranges::find(first, points.end(), 0, rank);
    std::ranges::stable_sort(first, last, {}, rank);
    first = last == first ? last + 1 : last;
  }
  points.push_back(0);  // The bytes take the place of the code points, and end with a zero.
  auto const size = utf8proc_reencode(points.data(), std::ssize(points) - 1, options);
  return {reinterpret_cast<char const*>(points.data()), static_cast<std::size_t>(size)};
}

/// What was taken from `before` to leave `after`.
std::string_view taken(std::string_view before, std::string_view after) noexcept {
  return {before.data(), before.size() - after.size()};
}

}  // namespace

bool is_ascii(std::string_view text) noexcept {
  unsigned char seen = 0;
  for (char const byte : text) seen |= static_cast<unsigned char>(byte);
  return seen < 0x80;
}

char32_t take_character(std::string_view& text) noexcept {
  utf8proc_int32_t character = 0;
  auto const size = utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
  text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  return size > 0 ? static_cast<char32_t>(character) : bad_byte;
}

bool is_utf8(std::string_view text) noexcept {
  while (!text.empty()) {
    if (take_character(text) == bad_byte) return false;
  }
  return true;
}

std::string_view trim_spaces(std::string_view text) noexcept {
  for (std::string_view rest = text; !rest.empty() && is_space(take_character(rest));) text = rest;
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xc0) == 0x80) --last;  // Back over continuation bytes.
    std::string_view ending{text.data() + last, text.size() - last};
    if (!is_space(take_character(ending)) || !ending.empty()) break;
    text.remove_suffix(text.size() - last);
  }
  return text;
}

bool is_plain_number(std::string_view cell) noexcept {
  std::string_view const text = trim(cell);
  char const* const last = text.data() + text.size();
  return !text.empty() && detail::scan_number(text.data(), last).end == last;
}

std::string compose(std::string_view text) {
  // Nothing below U+0300, whose first byte is 0xcc, combines or has another form.
  auto const may_change = [](char byte) { return static_cast<unsigned char>(byte) >= 0xcc; };
  if (std::none_of(text.begin(), text.end(), may_change)) return std::string{text};
  return map_text(text, 0);
}

std::string normalize(std::string_view cell) {
  std::string_view const text = trim(cell);
  return is_ascii(text) || !is_utf8(text) ? std::string{text} : compose(text);
}

std::string to_upper(std::string text) {
  for (char& byte : text) byte = byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 32) : byte;
  return text;
}

std::string fold(std::string_view name) {
  std::string kept;
  while (!name.empty()) {
    std::string_view const before = name;
    if (!is_space(take_character(name))) kept += taken(before, name);
  }
  return is_utf8(kept) ? map_text(kept, UTF8PROC_CASEFOLD) : kept;
}

bool is_control(char32_t character) noexcept {
  bool const separates_or_embeds = character >= 0x2028 && character <= 0x202e;
  bool const isolates = character >= 0x2066 && character <= 0x2069;
  return character < ' ' || (character >= 0x7f && character < 0xa0) || separates_or_embeds ||
         isolates;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    std::string_view const before = text;
    char32_t const character = take_character(text);
    if (character != bad_byte && !is_control(character)) {
      shown += taken(before, text);
    } else if (character == '\n' || character == '\r' || character == '\t') {
      shown += character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t";
    } else if (character == bad_byte || character < 0x80) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(before.front()));
    } else {
      shown += fmt::format("\\u{:04x}", std::uint32_t{character});
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) noexcept {
  if (is_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    auto const character = static_cast<utf8proc_int32_t>(take_character(text));
    width += static_cast<std::size_t>(utf8proc_charwidth(character));
  }
  return width;
}

std::string in_quotes(std::string_view text) {
  constexpr int most_characters = 100;
  std::string_view rest = text;
  for (int count = 0; count < most_characters && !rest.empty(); ++count) take_character(rest);
  return '"' + printable(taken(text, rest)) + (rest.empty() ? "\"" : "...\"");
}

std::size_t count_line_ends(std::string_view text) noexcept {
  if (text.empty()) return 0;
  std::size_t count = text.back() == '\n' || text.back() == '\r' ? 1 : 0;
  // Counting a run in one byte, without branches, lets the compiler use full vectors.
  constexpr std::size_t run = 240;
  for (std::size_t first = 0; first + 1 < text.size(); first += run) {
    std::size_t const last = std::min(first + run, text.size() - 1);
    std::uint8_t ends = 0;
    for (std::size_t at = first; at < last; ++at) {
      bool const is_return = text[at] == '\r';
      bool const is_unpaired = text[at + 1] != '\n';
      ends += (text[at] == '\n') | (is_return & is_unpaired);
    }
    count += ends;
  }
  return count;
}

}  // namespace crossfoot::ledger
