// What a worker finds in one part of a file. The audit judges it beside the other parts.
#pragma once

#include "ledger/diagnostic.hpp"
#include "ledger/footing/special_rows.hpp"
#include "ledger/rules/row_widths.hpp"

#include <set>

namespace crossfoot::ledger {

/// The digits of an amount on each side of the point. 0.001 has -2 whole digits.
struct extent {
  static constexpr int of_zero = -1000;

  int whole_digits = of_zero;
  int decimals = 0;
};

/// The columns of numbers. Each has a scale of its own.
enum class quantity : std::uint8_t {
  amount,
  rate,
  running_balance,
  footed_amount,  ///< Under `input_scale`, the amounts as they are footed.
  count
};

/// A cell that the audit may have to name.
struct cited_cell {
  line_number line;
  std::size_t column;
  std::string text;
};

/// A number that reaches further from the point than any that its worker read before it. Workers
/// read in file order, so these include every number that is such a record for the whole file.
struct extreme_number : cited_cell {
  extent size;
  quantity kind;
};

/// The first amount with a currency mark that a worker has read for one total.
struct currency_sighting : cited_cell {
  std::string total;  ///< As `currency_book` takes it.
  std::string mark;
};

/// Values of two kinds have no order. 20240131 goes with numbers and with dates.
enum class order_kind { number, number_or_date, date, zoned_time };

/// The first cell of its kind that a worker has read in the column that orders the rows.
struct order_sighting : cited_cell {
  order_kind kind;
};

/// Which signs occur in some amounts.
struct signs {
  [[nodiscard]] bool is_only_negative() const noexcept { return has_negative && !has_positive; }

  signs& operator+=(signs more) noexcept {
    has_negative = has_negative || more.has_negative;
    has_positive = has_positive || more.has_positive;
    return *this;
  }

  bool has_negative = false;
  bool has_positive = false;
};

/// What adds up over the parts of a file, in any order.
struct row_counts {
  row_counts& operator+=(row_counts const& more) {
    postings += more.postings;
    filtered += more.filtered;
    incomparable += more.incomparable;
    subtotals += more.subtotals;
    sparse_postings += more.sparse_postings;
    short_balances += more.short_balances;
    blocks += more.blocks;
    plain_blocks += more.plain_blocks;
    bulk_lines += more.bulk_lines;
    filled_keys.insert(more.filled_keys.begin(), more.filled_keys.end());
    sides[0] += more.sides[0];
    sides[1] += more.sides[1];
    has_sides = has_sides || more.has_sides;
    return *this;
  }

  std::uint64_t postings = 0;         ///< That the conditions keep.
  std::uint64_t filtered = 0;         ///< That they leave out.
  std::uint64_t incomparable = 0;     ///< Postings whose cell cannot be compared with a range.
  std::uint64_t subtotals = 0;        ///< Rows that are marked as subtotals.
  std::uint64_t sparse_postings = 0;  ///< Those of the kind `sparse` that the conditions keep.
  std::uint64_t short_balances = 0;   ///< Rows that state a balance, and end before the amounts.
  std::uint64_t blocks = 0;           ///< Of CSV.
  std::uint64_t plain_blocks = 0;     ///< Those that needed no general parser.
  std::uint64_t bulk_lines = 0;       ///< That a device parsed.
  std::set<std::size_t> filled_keys;  ///< The columns in which some posting has a key.
  /// As the file writes them: of the amounts or the debits, and of the credits or the amounts that
  /// a column of signs negates.
  std::array<signs, 2> sides{};
  bool has_sides = false;  ///< An amount had CR or DR.
};

/// Lines count from the start of the part.
struct part_report {
  explicit part_report(std::size_t part) noexcept : part{part} {}

  /// Keeps the earliest fault.
  void refuse(fault found) {
    if (!first_fault || found.line < first_fault->line) first_fault = std::move(found);
  }

  std::size_t part;
  line_number lines = 0;
  std::vector<extreme_number> extremes;
  std::vector<currency_sighting> currencies;
  std::vector<order_sighting> orders;
  /// The first cell with each value that a worker has read in a column of signs, but the named
  /// ones.
  std::vector<cited_cell> other_signs;
  std::optional<cited_cell> first_incomparable;
  /// It would have matched a condition but for letter case, spacing or a final period.
  std::optional<cited_cell> first_near_miss;
  part_footing footing;
  row_widths widths;
  row_counts counts;
  std::optional<fault> first_fault;
};

}  // namespace crossfoot::ledger
