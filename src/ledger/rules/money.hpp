// From a row's cells of money to its one amount.
#pragma once

#include "ledger/cells/amounts.hpp"
#include "ledger/cells/cell_map.hpp"
#include "ledger/rules/context.hpp"

namespace crossfoot::ledger {

/// Reads the amounts, or the debits and the credits, for one worker. Each block passes through
/// `gather`, `gather_signs` and `read`.
class money_reader {
 public:
  /// `kind` is `amount` or `footed_amount`.
  money_reader(file_context& context, quantity kind);

  /// Takes the columns that are read as text.
  void gather(block& rows);
  void gather_signs(block& rows);

  /// Of the amounts or the debits, and of any credits.
  [[nodiscard]] std::array<amount_form, 2> known_forms() const {
    return {sides_[0].reader.known_form(),
            sides_.size() == 2 ? sides_[1].reader.known_form() : amount_form{}};
  }

  // For a format without types.
  [[nodiscard]] bool has_amount(std::size_t row) const noexcept;
  /// The cell of a row's amount or debit.
  [[nodiscard]] std::string_view cell(std::size_t row) const { return sides_[0].text.cells[row]; }
  template <class Test>
  [[nodiscard]] bool any_cell(std::size_t row, Test test) const {
    return std::ranges::any_of(sides_, [&](side const& one) { return test(one.text.cells[row]); });
  }
  void clear(std::size_t row) noexcept;
  [[nodiscard]] bool has_bad_amount(std::size_t row) const noexcept;

  /// What a row shows, if it is taken for a total or a balance. It has no say in the scale or the
  /// currency. With `may_be_bad`, a cell that is no amount shows zero.
  [[nodiscard]] special_row show(block& rows, std::size_t row, row_kind kind, bool may_be_bad);

  /// Debits minus credits. A row is null if both are blank, or if it is left out.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(block& rows);

  // After `read`.
  /// Reports the sum of the amounts, and that before each of the `special` rows.
  void foot(std::vector<special_row> special, block& rows) const;
  /// Reports the signs that are neither minus nor plus, in the rows that are still postings.
  void check_signs(block& rows, bool allows_blank);
  /// Null unless the file has a column of debits.
  [[nodiscard]] arrow::ArrayData const* debits() const noexcept {
    return sides_.size() == 2 ? read_[0].get() : nullptr;
  }
  /// Calls `visit(column, cells)` with the cells of each side that have a currency symbol.
  template <class Visit>
  void for_each_symbol(Visit visit) const {
    for (side const& one : sides_) {
      if (one.values == nullptr) visit(one.text, one.reader.currencies());
    }
  }
  /// A column of text, as plain numbers.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> plain_cells(std::size_t column);

 private:
  struct side {
    std::size_t column;
    amount_reader reader;
    cell_column text{};
    std::shared_ptr<arrow::Array> values{};  ///< Null if the column is read as text.
  };
  struct sign_cell {
    bool is_minus = false;
    bool is_named = false;
    std::string text{};
  };

  template <class Use>
  void for_each_sign(block& rows, Use use);
  std::shared_ptr<arrow::ArrayData> read_side(side& one, block& rows) const;

  file_context const& context_;
  reading_options const& reading_;
  std::vector<side> sides_;
  cell_map<sign_cell> signs_;
  std::vector<std::uint8_t> is_minus_;  ///< For each row.
  std::set<std::string> other_signs_;
  /// What adds to the amounts, and what is taken from them, if anything is.
  std::array<std::shared_ptr<arrow::ArrayData>, 2> read_;
  std::shared_ptr<arrow::ArrayData> net_;
};

}  // namespace crossfoot::ledger
