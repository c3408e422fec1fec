// Cells of text to exact amounts.
#pragma once

#include "cli/report.hpp"

#include <crossfoot/number/parse.hpp>

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// Whether a cell, once trimmed, is an amount.
[[nodiscard]] bool is_amount(std::string_view cell) noexcept;

/// What is wrong with the row of an amount that has no rate.
inline constexpr char const* missing_rate =
    "the cell is empty, but its row has an amount; fill it in, with 1 to take the amount as it is";

/// Reads the cells of one column, in file order, for one worker.
class amount_reader {
 public:
  explicit amount_reader(figure kind) noexcept : kind_{kind} {}

  /// Returns decimal128 at the largest scale so far, good until the next call. Returns null at a
  /// bad cell, or one that takes the column past 38 digits; `report` then lets the audit name it.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(cell_column const& column,
                                                       part_report& report);

 private:
  bool make_room(cell_column const& column, std::size_t row, detail::number_text const& number,
                 part_report& report);

  figure kind_;
  extent reach_;
  std::vector<int128> coefficients_;
  std::vector<std::uint8_t> validity_;
};

}  // namespace crossfoot::cli
