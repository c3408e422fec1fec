// Cells of text to the order in which their rows count.
#pragma once

#include "cli/report.hpp"

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// Reads the whole column of `--order-by`, in file order.
class order_reader {
 public:
  /// Returns text whose bytes sort as the dates or numbers do, with nulls for blank cells. Returns
  /// null, and tells `report`, at any other cell, at a cell of another kind than the first, and at
  /// a blank one whose row has an amount.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(
      cell_column const& column, std::function<bool(std::size_t row)> const& has_amount,
      part_report& report);

 private:
  /// Sets `key`, or returns what is wrong with a cell that is not blank.
  std::optional<std::string> read_cell(std::string_view text, std::string& key);

  std::string first_text_;
  std::string_view first_kind_;
};

}  // namespace crossfoot::cli
