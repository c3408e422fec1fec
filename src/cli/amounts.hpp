// Cells of text to exact amounts.
#pragma once

#include "cli/decimal_mark.hpp"
#include "cli/null_rows.hpp"

#include <crossfoot/number/parse.hpp>

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// What is wrong with the row of an amount that has no rate.
inline constexpr char const* missing_rate =
    "the cell is empty, but its row has an amount; fill it in, with 1 to take the amount as it is";

struct currency_cell {
  std::size_t row;
  std::string_view mark;
};

/// Reads the cells of one column, in file order, for one worker.
class amount_reader {
 public:
  /// `takes_sides` allows CR and DR.
  amount_reader(figure kind, decimal_mark& mark, bool takes_sides) noexcept
      : kind_{kind}, column_mark_{mark}, takes_sides_{takes_sides} {}

  /// Returns decimal128 at the largest scale so far, good until the next call. Returns null at a
  /// bad cell, or one that takes the column past 38 digits; `report` then lets the audit name it.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(cell_column const& column,
                                                       part_report& report);

  // Of the last call, up to any bad cell.
  [[nodiscard]] std::span<int128 const> coefficients() const noexcept {
    return {coefficients_.data(), rows_read_};
  }
  [[nodiscard]] int scale() const noexcept { return reach_.decimals; }
  [[nodiscard]] std::span<currency_cell const> currencies() const noexcept { return currencies_; }

  /// The cells of the last call as plain numbers, each with its own decimals.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> plain_cells(
      std::span<std::string_view const> cells);

 private:
  std::size_t read_usual(cell_column const& column, std::size_t row) noexcept;
  bool read_cell(cell_column const& column, std::size_t row, part_report& report);
  std::optional<std::string> respell(cell_column const& column, std::size_t row,
                                     part_report& report);
  bool make_room(cell_column const& column, std::size_t row, detail::number_text const& number,
                 part_report& report);

  figure kind_;
  decimal_mark& column_mark_;
  bool takes_sides_;
  char mark_ = 0;  ///< Zero until a cell has needed it.
  extent reach_;
  std::string plain_;
  std::vector<int128> coefficients_;
  std::vector<currency_cell> currencies_;
  std::size_t rows_read_ = 0;
  null_rows nulls_;
};

}  // namespace crossfoot::cli
