#include "ledger/csv/plain_rows.hpp"

#include "core/host_hints.hpp"
#include "ledger/cells/text.hpp"

#include <array>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace crossfoot::ledger {
namespace {

constexpr std::size_t chunk_bytes = 64;

/// Bit i is set if byte i of a chunk is `wanted`.
[[gnu::always_inline]] inline std::uint64_t find_all(char const* chunk, char wanted) noexcept {
  std::uint64_t found = 0;
#ifdef __SSE2__
  // NOLINTBEGIN(portability-simd-intrinsics)
  for (std::size_t at = 0; at < chunk_bytes; at += 16) {
    __m128i const bytes = _mm_loadu_si128(reinterpret_cast<__m128i const*>(chunk + at));
    found |=
        static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted))))
        << at;
  }
  // NOLINTEND(portability-simd-intrinsics)
#else
  for (std::size_t at = 0; at < chunk_bytes; ++at)
    found |= std::uint64_t{chunk[at] == wanted} << at;
#endif
  return found;
}

/// Follows quotes and CRs from one chunk to the next.
class mark_checker {
 public:
  /// Returns the delimiters and LFs that end a cell.
  [[gnu::always_inline]] std::uint64_t cell_ends(char const* chunk, std::uint64_t delimiters,
                                                 std::uint64_t feeds) noexcept {
    std::uint64_t const quotes = find_all(chunk, '"');
    std::uint64_t const returns = find_all(chunk, '\r');
    // A byte is quoted if the quotes up to it are odd in number: from an opening quote to before
    // the closing one.
    std::uint64_t quoted = quotes;
    for (int shift = 1; shift < 64; shift *= 2) quoted ^= quoted << shift;
    quoted ^= in_quotes_;
    in_quotes_ = 0 - (quoted >> 63);
    std::uint64_t const ends = (delimiters | feeds) & ~quoted;
    faults_ |= feeds & quoted;
    faults_ |= after(returns, last_return_) & ~feeds;
    // A doubled quote looks like a closing quote that another opening one follows.
    std::uint64_t const after_closing = after(quotes & ~quoted, last_closing_);
    doubled_ |= after_closing & quotes;
    faults_ |= quotes & quoted & ~(after(ends, last_end_) | after_closing);
    faults_ |= after_closing & ~(ends | returns | quotes);
    return ends;
  }

  /// Of text that ends in LF.
  [[nodiscard]] bool is_plain() const noexcept { return faults_ == 0; }
  [[nodiscard]] bool has_doubled_quotes() const noexcept { return doubled_ != 0; }

 private:
  /// The bytes that follow the marked ones.
  static std::uint64_t after(std::uint64_t marked, std::uint64_t& carry) noexcept {
    std::uint64_t const next = marked << 1 | carry;
    carry = marked >> 63;
    return next;
  }

  std::uint64_t in_quotes_ = 0;
  std::uint64_t last_return_ = 0;
  std::uint64_t last_end_ = 1;
  std::uint64_t last_closing_ = 0;
  std::uint64_t doubled_ = 0;
  std::uint64_t faults_ = 0;
};

/// Where a chunk of `text` is. The last is copied to `padded`, among bytes that mean nothing.
char const* chunk_at(std::string_view text, std::size_t at,
                     std::array<char, chunk_bytes>& padded) noexcept {
  if (text.size() - at >= chunk_bytes) return &text[at];
  padded.fill('\x80');  // A delimiter is ASCII.
  text.copy(padded.data(), chunk_bytes, at);
  return padded.data();
}

/// Writes where each cell but the first begins, and then the text's end, with room for 8 more.
/// Returns how many those are, or 0 if the lines are not plain.
// Cloned because counting and finding bits take several instructions each before x86-64-v3.
CROSSFOOT_SIMD_CLONES
std::size_t find_cells(std::string_view text, char delimiter, bool has_marks, std::uint32_t* starts,
                       std::size_t& lines, bool& has_doubled_quotes) noexcept {
  std::array<char, chunk_bytes> padded{};
  mark_checker marks;
  std::size_t cells = 0;
  std::size_t feeds_seen = 0;
  for (std::size_t at = 0; at < text.size(); at += chunk_bytes) {
    char const* const chunk = chunk_at(text, at, padded);
    std::uint64_t const delimiters = find_all(chunk, delimiter);
    std::uint64_t const feeds = find_all(chunk, '\n');
    std::uint64_t ends = has_marks ? marks.cell_ends(chunk, delimiters, feeds) : delimiters | feeds;
    feeds_seen += static_cast<std::size_t>(std::popcount(feeds));
    std::uint32_t* next = starts + cells;
    cells += static_cast<std::size_t>(std::popcount(ends));
    // Eight at a time, whether there are so many or not, since their number is hard to predict.
    do {
#pragma GCC unroll 8
      for (int step = 0; step < 8; ++step, ends &= ends - 1) {
        *next++ =
            static_cast<std::uint32_t>(at + 1) + static_cast<std::uint32_t>(std::countr_zero(ends));
      }
    } while (ends != 0);
  }
  lines = feeds_seen;
  has_doubled_quotes = marks.has_doubled_quotes();
  return marks.is_plain() ? cells : 0;
}

}  // namespace

bool has_plain_lines(std::string_view lines, char delimiter) noexcept {
  std::array<char, chunk_bytes> padded{};
  mark_checker marks;
  for (std::size_t at = 0; at < lines.size(); at += chunk_bytes) {
    char const* const chunk = chunk_at(lines, at, padded);
    marks.cell_ends(chunk, find_all(chunk, delimiter), find_all(chunk, '\n'));
  }
  return marks.is_plain() && lines.ends_with('\n');
}

bool plain_rows::parse(std::string_view text, line_number first_line) {
  // A longer block has a very long row, and would take four times its size here.
  constexpr std::size_t most_bytes = std::size_t{2} << 20;
  if (!text.ends_with('\n') || text.size() > most_bytes) return false;
  text_ = text;
  first_line_ = first_line;
  has_marks_ = text.find('"') != text.npos || text.find('\r') != text.npos;
  if (starts_.size() < text.size() + 9) starts_.resize(text.size() + text.size() / 8 + 9);
  std::size_t const cells =
      find_cells(text, delimiter_, has_marks_, &starts_[1], size_, has_doubled_quotes_);
  if (cells != size_ * columns_) return false;
  if (has_doubled_quotes_ && unescaped_.size() < text.size()) unescaped_.resize(text.size());
  // There are as many LFs as rows, so if each row ends in one, none ends early.
  for (std::size_t row = 1; row <= size_; ++row) {
    if (text[starts_[row * columns_] - 1] != '\n') return false;
  }
  return true;
}

std::string_view plain_rows::with_single_quotes(std::string_view cell) const {
  char* const first = &unescaped_[static_cast<std::size_t>(cell.data() - text_.data())];
  return {first, copy_with_single_quotes(cell, first)};
}

char const* plain_rows::gather(std::size_t column, std::vector<std::string_view>& cells) const {
  cells.resize(size_);
  char const* const text = text_.data();
  std::uint32_t const* start = &starts_[column];
  std::size_t const stride = columns_;
  if (!has_marks_) {
    for (std::string_view& cell : cells) {
      cell = {text + start[0], start[1] - start[0] - 1};
      start += stride;
    }
    return text;
  }
  char const* floor = text;
  for (std::string_view& cell : cells) {
    std::string_view whole{text + start[0], start[1] - start[0] - 1};
    if (whole.ends_with('\r')) whole.remove_suffix(1);
    bool const is_quoted = whole.starts_with('"');
    cell = is_quoted ? std::string_view{whole.data() + 1, whole.size() - 2} : whole;
    if (is_quoted && has_doubled_quotes_ && cell.find('"') != cell.npos) {
      cell = with_single_quotes(cell);
      floor = nullptr;
    }
    start += stride;
  }
  return floor;
}

}  // namespace crossfoot::ledger
