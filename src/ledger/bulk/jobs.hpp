// The jobs that find the lines of some CSV, and parse those that are surely plain postings.
#pragma once

#include "core/atomics.hpp"
#include "ledger/cells/amount_form.hpp"
#include "ledger/footing/label_screen.hpp"

namespace crossfoot::ledger {

/// Text that is aligned to 16 bytes, and can be read up to the next multiple of `span_bytes`.
struct text_spans {
  static constexpr std::size_t span_bytes = 64;

  char const* text;
  std::size_t size;

  /// Bit i is set if byte i of a span is an LF.
  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t line_ends(std::size_t span) const noexcept {
    std::size_t const first = span * span_bytes;
    if (first >= size) return 0;
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    constexpr std::uint64_t low_bits = 0x7f * each_byte;
    struct alignas(16) words {
      std::uint64_t values[span_bytes / 8];
    };
    words const loaded = *reinterpret_cast<words const*>(text + first);
    std::uint64_t found = 0;
    CROSSFOOT_UNROLL
    for (std::size_t index = 0; index < span_bytes / 8; ++index) {
      std::uint64_t const others = loaded.values[index] ^ '\n' * each_byte;
      std::uint64_t const tops = ~(((others & low_bits) + low_bits) | others | low_bits);
      // The product gathers the top bits of the eight bytes in its highest byte.
      found |= ((tops >> 7) * 0x0102040810204080 >> 56) << 8 * index;
    }
    return size - first < span_bytes ? found & ((std::uint64_t{1} << (size - first)) - 1) : found;
  }
};

struct count_lines {
  text_spans spans;
  std::uint32_t* counts;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t span) const noexcept {
    std::uint32_t count = 0;
    for (std::uint64_t ends = spans.line_ends(span); ends != 0; ends &= ends - 1) ++count;
    counts[span] = count;
  }
};

/// Some consecutive lines, which the host takes either all as parsed or all as text.
struct line_slice {
  std::uint32_t start;  ///< In the text.
  std::uint32_t has_odd_line;
};

/// Writes where each line's LF is, and begins each slice, with one more if the last is full.
struct write_line_ends {
  text_spans spans;
  std::uint32_t const* lines_before;  ///< For each span.
  std::uint32_t* ends;
  std::uint32_t slice_lines;
  line_slice* slices;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t span) const noexcept {
    if (span == 0) slices[0] = {};
    std::uint32_t line = lines_before[span];
    for (std::uint64_t left = spans.line_ends(span); left != 0; left &= left - 1) {
      int const lowest = detail::trailing_zeros(left);
      std::uint32_t const end = static_cast<std::uint32_t>(span * text_spans::span_bytes) + lowest;
      ends[line++] = end;
      if (line % slice_lines == 0) slices[line / slice_lines] = {end + 1, 0};
    }
  }
};

/// What becomes of a column's cells.
struct column_use {
  enum class kind : std::uint8_t { unread, amount, text };

  kind read_as = kind::unread;
  std::uint32_t output = 0;  ///< Its number among the columns of its kind.
};

/// Arrow's view of a string: up to 12 bytes of text, or a place in a buffer, here the only one.
struct alignas(16) cell_view {
  std::uint32_t words[4];

  [[nodiscard]] CROSSFOOT_INLINE static cell_view of(char const* buffer, char const* first,
                                                     char const* end) noexcept {
    auto const size = static_cast<std::uint32_t>(end - first);
    if (size > 12) return {{size, 0, 0, static_cast<std::uint32_t>(first - buffer)}};
    cell_view view{{size, 0, 0, 0}};
    CROSSFOOT_UNROLL
    for (std::uint32_t at = 0; at < 12; ++at) {
      if (at < size)
        view.words[1 + at / 4] |= std::uint32_t{static_cast<std::uint8_t>(first[at])} << at % 4 * 8;
    }
    return view;
  }
};

/// Stands for an empty cell among the coefficients.
inline constexpr std::int64_t no_coefficient = INT64_MIN;

/// Reads each line as if it began a row. A line is odd unless it has plain quotes and a cell for
/// each column, its amounts have their form, and `survey_rows` would surely pass over it. An odd
/// line's coefficients mean nothing, and its views are empty.
struct parse_lines {
  /// One thread reads a whole line, and others wait for it.
  static constexpr std::size_t longest_line = 1 << 14;

  char const* text;
  std::uint32_t const* ends;
  std::size_t lines;
  char delimiter;
  std::size_t columns;
  column_use const* uses;
  std::size_t text_columns;
  amount_form forms[2];

  label_screen const* labels;  ///< Null if the file has no total rows.
  std::size_t lead;            ///< As in `survey_limits`.
  std::size_t sparse_gaps;

  std::size_t slice_lines;
  line_slice* slices;
  std::int64_t* coefficients;  ///< One column after another, and so are the views.
  cell_view* views;            ///< The quotes in these are still doubled.

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t line) const noexcept {
    std::uint32_t const start = line == 0 ? 0 : ends[line - 1] + 1;
    char const* end = text + ends[line];
    if (end != text + start && end[-1] == '\r') --end;
    if (ends[line] - start <= longest_line && parse(line, text + start, end)) return;
    for (std::size_t index = 0; index < text_columns; ++index) views[index * lines + line] = {};
    detail::atomic_word<std::uint32_t>{slices[line / slice_lines].has_odd_line}.store(
        1, detail::relaxed);
  }

 private:
  struct cell {
    char const* first;
    char const* end;
    bool is_escaped;  ///< It has doubled quotes.
  };

  /// Returns whether the line is plain. With one way out of the loop, the threads of a warp meet
  /// again at each column.
  CROSSFOOT_INLINE bool parse(std::size_t line, char const* at, char const* end) const noexcept {
    bool is_plain = true;
    std::size_t gaps = 0;
    for (std::size_t column = 0; column < columns; ++column) {
      cell found{at, at, false};
      is_plain = is_plain && (column == 0 || (at != end && *at++ == delimiter)) &&
                 take_cell(at, end, found);
      column_use const use = uses[column];
      std::size_t const place = use.output * lines + line;
      if (use.read_as == column_use::kind::amount) {
        std::int64_t coefficient = no_coefficient;
        if (is_plain && found.first != found.end)
          is_plain = forms[use.output].read(found.first, found.end, coefficient);
        coefficients[place] = coefficient;
      } else if (is_plain) {
        if (use.read_as == column_use::kind::text)
          views[place] = cell_view::of(text, found.first, found.end);
        is_plain = labels == nullptr || is_ordinary(found, column, gaps);
      }
    }
    return is_plain && at == end;
  }

  /// Moves `at` past a cell. Returns false if a quote is left open, or a CR begins another line.
  /// A bare cell stops at a quote, where the caller misses the delimiter.
  CROSSFOOT_INLINE bool take_cell(char const*& at, char const* end, cell& found) const noexcept {
    if (at == end || *at != '"') {
      found.first = at;
      while (at != end && *at != delimiter && *at != '"' && *at != '\r') ++at;
      found.end = at;
      return true;
    }
    for (found.first = ++at; at != end && *at != '\r'; ++at) {
      if (*at != '"') continue;
      found.end = at++;
      if (at == end || *at != '"') return true;
      found.is_escaped = true;
    }
    return false;
  }

  /// Whether a cell gives no hint of a total, a balance or a subtotal. Counts it if it is blank.
  CROSSFOOT_INLINE bool is_ordinary(cell found, std::size_t column,
                                    std::size_t& gaps) const noexcept {
    auto [first, end, is_escaped] = found;
    while (first != end && *first == ' ') ++first;
    while (first != end && end[-1] == ' ') --end;
    if (first == end) return column != lead && ++gaps < sparse_gaps;
    if (*first == '*' && column <= lead) return false;
    char const* last = end - 1;
    while (last != first && end - last < 3 && (*last & 0xc0) == 0x80) --last;
    if (may_be_trimmed(first, end) || may_be_trimmed(last, end)) return false;
    return !labels->may_be_label(first, static_cast<std::size_t>(end - first), is_escaped);
  }

  /// Whether the character at `at` may be white space or a colon, which `label_of` would drop.
  CROSSFOOT_INLINE static bool may_be_trimmed(char const* at, char const* end) noexcept {
    auto const byte = [&](int index) {
      return index < end - at ? std::uint32_t{static_cast<std::uint8_t>(at[index])} : 0;
    };
    if (byte(0) < 0x80) return byte(0) < ' ' || byte(0) == ':';
    std::uint32_t const bytes = byte(0) << 16 | byte(1) << 8 | byte(2);
    // In UTF-8: U+00A0, U+1680, U+2000 to U+200A, U+202F, U+205F, U+3000, and the colon U+FF1A.
    return bytes >> 8 == 0xc2a0 || bytes == 0xe19a80 || (bytes >= 0xe28080 && bytes <= 0xe2808a) ||
           bytes == 0xe280af || bytes == 0xe2819f || bytes == 0xe38080 || bytes == 0xefbc9a;
  }
};

}  // namespace crossfoot::ledger
