// Which cells of a file to read, and how.
#pragma once

#include <crossfoot/number/rounding.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace crossfoot::ledger {

enum class total_row_choice { check, skip, count };
enum class date_order { day_first, month_first, year_first };

/// The names that the columns of a file of opening balances may have. Positions count in the
/// ledger, not in this file, where "#2" is a name.
struct opening_names {
  std::vector<std::vector<std::string>> by;  ///< For each key. The ledger's own name is first.
  std::vector<std::string> amount;
};

/// Amounts are negated where a column says so. Letter case and spacing do not matter.
struct sign_rule {
  std::string column;
  std::vector<std::string> minus;
  std::vector<std::string> plus;  ///< If empty, any one other value may occur.
};

/// Keeps the rows whose cell matches any of the `items` or, if it is negated, none.
struct condition {
  /// A value or, with `last`, a range that includes its ends. An empty end is open.
  struct item {
    std::string first;
    std::optional<std::string> last{};
  };

  std::string column;
  bool is_negated = false;
  std::vector<item> items;
};

struct lookup_table;

/// A file whose other columns serve as if they were the ledger's.
struct lookup {
  std::string file;
  std::vector<std::string> keys;
  std::shared_ptr<lookup_table const> table{};  ///< Set by `load_lookups`.
};

struct reading_options {
  /// Each column that a setting names, as typed.
  [[nodiscard]] std::vector<std::string> named_columns() const {
    std::vector<std::string> names = by;
    names.insert(names.end(), fill_down.begin(), fill_down.end());
    for (auto const& name : {std::optional{amount}, credit, times, order_by, currency, running}) {
      if (name) names.push_back(*name);
    }
    if (sign) names.push_back(sign->column);
    for (condition const& one : where) names.push_back(one.column);
    for (lookup const& one : lookups) names.insert(names.end(), one.keys.begin(), one.keys.end());
    return names;
  }

  /// Whether a device may parse a CSV file. It gives only some columns, and amounts as numbers.
  [[nodiscard]] bool suits_bulk() const noexcept {
    return seeks_plain_rows && !every_column && fill_down.empty() && !input_scale && !running &&
           !order_by;
  }

  [[nodiscard]] std::size_t block_rows() const noexcept { return (block_bytes + 7) / 8; }

  std::string file;    ///< "-" is standard input.
  std::string amount;  ///< With `credit`, the debits.
  std::optional<std::string> credit;
  std::optional<std::string> times;
  std::vector<std::string> by;  ///< `date:month` is a period of the column `date`.
  std::optional<std::string> order_by;
  std::optional<std::string> running;  ///< The file's own running balance.
  std::vector<condition> where;
  std::vector<lookup> lookups;

  // What a row means.
  std::optional<sign_rule> sign;
  bool is_signed = false;   ///< Debits and credits carry their own signs, and are added.
  bool is_negated = false;  ///< Flips every amount, once the file has been footed.
  std::optional<std::string> currency;
  std::vector<std::string> fill_down;
  bool newest_first = false;

  // What a file may leave open.
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::optional<std::string> encoding;
  std::optional<std::size_t> header_line;  ///< From 1. With 0, the file has no header.
  std::optional<std::string> sheet;
  std::optional<date_order> dates;
  total_row_choice total_rows = total_row_choice::check;
  std::optional<int> input_scale;  ///< Rounds binary floats and text to this many decimals.
  rounding input_mode = rounding::half_even;

  /// Rows are added together if they agree in this many of the first keys, or in all if there are
  /// fewer. They must then agree in their currency marks too.
  std::size_t separating_keys = ~std::size_t{0};
  /// The text that a worker takes at a time, which changes no result. A block, its parsed copy and
  /// its cells should stay in one core's cache. Other formats take `block_rows`.
  std::size_t block_bytes = std::size_t{256} << 10;
  bool seeks_plain_rows = true;  ///< Tries the quick way through CSV first. It changes no result.

  // What the caller wants beside keys and amounts. See `postings` and `reader`.
  bool every_column = false;
  bool with_lines = false;
  bool with_sides = false;
  bool with_openings = false;
  bool with_digest = false;
  bool is_read_twice = false;

  bool is_lookup = false;  ///< The `amount` is then the first key.
  /// For a file of opening balances. Its `amount` is empty unless the user named the column.
  std::optional<opening_names> opens;
};

}  // namespace crossfoot::ledger
