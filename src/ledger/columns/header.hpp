// Finds the columns that the settings name.
#pragma once

#include "ledger/reading_options.hpp"

#include <algorithm>

namespace crossfoot::ledger {

/// The number in "#6".
[[nodiscard]] std::optional<std::size_t> position_in(std::string_view name) noexcept;

enum class period { day, month, quarter, year };

/// Takes `date:month` apart. Nothing if the name ends in no period.
[[nodiscard]] std::optional<std::pair<std::string, period>> period_in(std::string const& name);

/// A column that is worked out from others: a period, or a column of a lookup.
struct derived_column {
  std::optional<period> length;
  std::size_t source;     ///< Of a period, the column of dates. Else the index into `joins`.
  std::size_t field = 0;  ///< Among the lookup's own columns.
};

/// The names of a file's columns, and the positions of those that are read. Derived columns are
/// numbered after the file's own.
struct header {
  struct join {
    std::shared_ptr<lookup_table const> table;
    std::vector<std::size_t> keys;
  };
  struct filter {
    condition test;
    std::size_t column;
  };

  /// Names match regardless of letter case and spacing; `#6` is the sixth column. Throws if one
  /// fits no column or two.
  header(std::vector<std::string> column_names, reading_options const& reading);

  [[nodiscard]] bool is_money(std::size_t column) const noexcept {
    return column == amount || column == credit;
  }
  [[nodiscard]] bool is_filled_down(std::size_t column) const noexcept {
    return std::ranges::count(filled_down, column) != 0;
  }
  /// Null for one of the file's own.
  [[nodiscard]] derived_column const* derivation(std::size_t column) const noexcept {
    return column < names.size() ? nullptr : &derived[column - names.size()];
  }

  /// The amounts, or the debits and the credits.
  [[nodiscard]] std::vector<std::size_t> money() const {
    return credit ? std::vector{amount, *credit} : std::vector{amount};
  }
  /// The file's own columns that a setting needs, once and in order.
  [[nodiscard]] std::vector<std::size_t> used() const;
  /// Those that it needs as something other than the amounts.
  [[nodiscard]] std::vector<std::size_t> used_beside_money() const;

  std::vector<std::string> names;      ///< Of the file's own columns.
  std::vector<std::string> all_names;  ///< Those, and the derived ones.
  std::vector<derived_column> derived;
  std::size_t amount;  ///< With `credit`, the debits.
  std::optional<std::size_t> credit;
  std::optional<std::size_t> rate;
  std::optional<std::size_t> order;
  std::optional<std::size_t> sign;
  std::optional<std::size_t> currency;
  std::optional<std::size_t> running;
  std::vector<std::size_t> keys;
  std::vector<std::size_t> filled_down;
  std::vector<join> joins;
  std::vector<filter> filters;
  /// The last column, if it is the one that marks subtotals among totals by group.
  std::optional<std::size_t> subtotal;
  /// Opening balances that are totals by group, so a row with a blank key is no total of others.
  bool holds_sums = false;
};

}  // namespace crossfoot::ledger
