// Cells of text to exact amounts.
#pragma once

#include "ledger/cells/amount_form.hpp"
#include "ledger/cells/block.hpp"
#include "ledger/cells/decimal_mark.hpp"
#include "ledger/cells/null_rows.hpp"

#include <crossfoot/number/parse.hpp>

namespace crossfoot::ledger {

struct currency_cell {
  std::size_t row;
  std::string_view mark;
};

/// Reads the cells of one column, in file order, for one worker.
class amount_reader {
 public:
  /// `takes_sides` allows CR and DR. A cell with more than `most_decimals` is rounded by `mode`.
  amount_reader(quantity kind, decimal_mark& mark, bool takes_sides,
                std::optional<int> most_decimals = {}, rounding mode = rounding::exact) noexcept
      : kind_{kind},
        column_mark_{mark},
        takes_sides_{takes_sides},
        most_decimals_{most_decimals},
        mode_{mode} {}

  /// Returns decimal128 at the largest scale so far, good until the next call. It cuts the block
  /// short at a bad cell, and at one that takes the column past 38 digits, which the audit names.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(cell_column const& column);

  // Of the last call.
  [[nodiscard]] std::span<currency_cell const> currencies() const noexcept { return currencies_; }

  /// The cells that `read` would now take with nothing to report, unless it rounds.
  [[nodiscard]] amount_form known_form() const;

  /// One cell with its own decimals, which has no say in the column's scale. Throws if it is bad.
  [[nodiscard]] std::pair<int128, int> read_alone(cell_column const& column, std::size_t row);

  /// The same as a plain number.
  [[nodiscard]] std::string plain_cell(cell_column const& column, std::size_t row);

  /// The cells of the last call as plain numbers, each with its own decimals.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> plain_cells(cell_column const& column);

 private:
  std::size_t read_usual(cell_column const& column, std::size_t row, std::size_t end) noexcept;
  bool read_cell(cell_column const& column, std::size_t row);
  detail::number_text scan(cell_column const& column, std::size_t row);
  detail::number_text scan_rounded(cell_column const& column, std::size_t row);
  bool make_room(cell_column const& column, std::size_t row, detail::number_text const& number);

  quantity kind_;
  decimal_mark& column_mark_;
  bool takes_sides_;
  std::optional<int> most_decimals_;
  rounding mode_;
  char mark_ = 0;  ///< Zero until a cell has needed it.
  extent reach_;
  std::optional<spelling> spelled_;  ///< The cell last scanned, unless it was a plain number.
  std::string plain_;
  std::vector<int128> coefficients_;
  std::vector<currency_cell> currencies_;
  std::size_t rows_read_ = 0;
  null_rows nulls_;
};

}  // namespace crossfoot::ledger
