// The rows that state a sum of other rows, and the exact sums that they are checked against.
#pragma once

#include "ledger/cells/grid.hpp"

#include <crossfoot/number/wide.hpp>

#include <array>

namespace crossfoot::ledger {

/// In units of 10^-76. That holds the sum of 2^64 amounts of 38 whole digits.
using exact_total = detail::wide<8>;

[[nodiscard]] exact_total to_total(int128 coefficient, int scale) noexcept;

/// Of some rows of a column of decimal128.
[[nodiscard]] exact_total sum_rows(arrow::ArrayData const& amounts, std::size_t first,
                                   std::size_t end) noexcept;

/// With `decimals` or as many more as it needs.
[[nodiscard]] std::string to_text(exact_total const& value, int decimals);

/// Whether two totals differ by less than half a unit of this many decimals.
[[nodiscard]] bool is_near(exact_total const& a, exact_total const& b, int decimals) noexcept;

/// The amounts, or the debits and the credits.
struct side_sums {
  [[nodiscard]] exact_total net() const noexcept { return sides[0] - sides[1]; }
  [[nodiscard]] bool is_zero() const noexcept { return sides == side_sums{}.sides; }

  friend side_sums operator+(side_sums const& a, side_sums const& b) noexcept {
    return {{a.sides[0] + b.sides[0], a.sides[1] + b.sides[1]}};
  }
  friend side_sums operator-(side_sums const& a, side_sums const& b) noexcept {
    return {{a.sides[0] - b.sides[0], a.sides[1] - b.sides[1]}};
  }

  std::array<exact_total, 2> sides{};
};

enum class row_kind {
  total,
  suspect,  ///< A posting, unless its amount is a sum of the rows above it.
  sparse,   ///< A posting with few cells. Many that are such sums may be subtotals.
  opening,
  closing,
};

/// So many of a file's first sparse rows are compared with the rows above them.
inline constexpr std::size_t judged_sparse_rows = 40;

/// A workbook's numbers are floats cut to 15 digits, so a sum of them may be off in its last ones.
inline constexpr int workbook_decimals = 6;

/// How many decimals the postings above a row have.
struct precision {
  int shown = 0;     ///< For messages.
  int compared = 0;  ///< Sums that agree to this many foot.
};

struct special_row {
  row_kind kind;
  std::size_t row;  ///< In its block.
  line_number line;
  side_sums shown{};
  bool shows_net = false;             ///< It has one amount, and not both a debit and a credit.
  side_sums before{};                 ///< The postings of its part that come before it,
  std::uint64_t postings_before = 0;  ///< and their number.
  precision decimals{};
  /// Its cells, if it has been held back until the file shows whether it counts.
  std::optional<text_grid::row> held{};
};

struct part_footing {
  std::vector<special_row> rows;
  side_sums postings;
  std::uint64_t posting_rows = 0;
  bool has_amounts = false;                 ///< In any row, of any kind.
  std::optional<special_row> last_posting;  ///< The part's last row with an amount, if it is one.
  bool is_last_doubtful = false;            ///< It lacks a cell or has a label.
  std::vector<text_grid::row> released;     ///< Held as the last, until a later block went on.
};

/// What a file's footing goes by.
struct footing_rules {
  std::size_t column;  ///< For messages.
  bool has_credits;
  bool has_sign;  ///< The second side is the amounts that a column of signs negates.
  bool skips;     ///< Rows are left out unchecked.
  bool pairs_balances;
};

/// The rows that were held back and turned out to matter, in file order.
struct held_rows {
  std::vector<text_grid::row> postings;
  std::vector<text_grid::row> lone_openings;  ///< Without a closing balance, so they count too.
  /// The rows of each opening balance that is left out of totals. A running balance needs them.
  std::vector<std::vector<text_grid::row>> openings;
};

}  // namespace crossfoot::ledger
