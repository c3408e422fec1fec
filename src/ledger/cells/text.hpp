// Text from a file, which may hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace crossfoot::ledger {

[[nodiscard]] bool is_ascii(std::string_view text) noexcept;
[[nodiscard]] bool is_utf8(std::string_view text) noexcept;

/// Whether a byte is an ASCII character that shows.
[[nodiscard]] constexpr bool is_graphic(char byte) noexcept { return byte > ' ' && byte < 0x7f; }

/// Without white space at either end, Unicode's too.
[[nodiscard]] std::string_view trim_spaces(std::string_view text) noexcept;

/// The same, at next to no cost for the usual cell.
[[nodiscard]] inline std::string_view trim(std::string_view text) noexcept {
  if (text.empty() || (is_graphic(text.front()) && is_graphic(text.back()))) return text;
  return trim_spaces(text);
}

/// Whether a cell, once trimmed, is a number such as -1.5 or 2E3, with no grouping or other marks.
[[nodiscard]] bool is_plain_number(std::string_view cell) noexcept;

/// Unicode's composed form, NFC, of valid UTF-8.
[[nodiscard]] std::string compose(std::string_view text);

/// Trimmed and, if it is UTF-8, composed: a cell as keys are compared.
[[nodiscard]] std::string normalize(std::string_view cell);

/// With its ASCII letters in upper case.
[[nodiscard]] std::string to_upper(std::string text);

/// What is left of a name without letter case and white space.
[[nodiscard]] std::string fold(std::string_view name);

/// Whether a character can move the cursor, change the terminal or reorder the text around it.
[[nodiscard]] bool is_control(char32_t character) noexcept;

/// Removes the first character from `text`, which is not empty, and returns it. A byte that begins
/// no valid UTF-8 is removed alone, and gives `bad_byte`.
char32_t take_character(std::string_view& text) noexcept;
inline constexpr char32_t bad_byte = 0xffff'ffff;

/// With control characters and bad bytes spelled out, as `\n`, `\x1b` or `\u202e`.
[[nodiscard]] std::string printable(std::string_view text);

/// The columns that printable text takes on a terminal.
[[nodiscard]] std::size_t display_width(std::string_view text) noexcept;

/// For a message: printable, in quotes, and cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

[[nodiscard]] inline std::string_view first_line(std::string_view text) noexcept {
  return text.substr(0, text.find_first_of("\r\n"));
}

/// Copies the inside of a quoted cell of CSV, with one quote for each pair. Returns the copy's end.
inline char* copy_with_single_quotes(std::string_view cell, char* to) noexcept {
  for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) *to++ = cell[at];
  return to;
}

/// The line ends in `text`: LF, CR LF, or CR alone.
[[nodiscard]] std::size_t count_line_ends(std::string_view text) noexcept;

}  // namespace crossfoot::ledger
