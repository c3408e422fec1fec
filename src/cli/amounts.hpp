// Cells of text to exact amounts.
#pragma once

#include "cli/report.hpp"

#include <crossfoot/number/parse.hpp>

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// Whether a cell, once trimmed, is an amount.
[[nodiscard]] bool is_amount(std::string_view cell) noexcept;

/// Reads the cells of one column, in file order, for one worker.
class amount_reader {
 public:
  /// Returns decimal128 at the largest scale so far, good until the next call. Returns null at a
  /// bad cell, or one that takes the column past 38 digits; `report` then lets the audit name it.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(cell_column const& column,
                                                       part_report& report);

 private:
  bool make_room(cell_column const& column, std::size_t row, detail::number_text const& number,
                 part_report& report);

  extent reach_;
  std::vector<int128> coefficients_;
  std::vector<std::uint8_t> validity_;
};

}  // namespace crossfoot::cli
