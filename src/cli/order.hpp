// Cells of text to the order in which their rows count.
#pragma once

#include "cli/reading_options.hpp"
#include "cli/report.hpp"
#include "cli/sheet.hpp"

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// Values of two kinds have no order. 20240131 goes with numbers and with dates.
enum class order_kind { number, number_or_date, date, zoned_time };

/// Makes sure that some values are of one kind.
class order_kinds {
 public:
  /// Returns what is wrong if the value does not go with those before it.
  [[nodiscard]] std::optional<std::string> admit(order_kind kind, std::string_view text);

  [[nodiscard]] std::optional<order_kind> kind() const noexcept { return kind_; }

 private:
  std::optional<order_kind> kind_;
  std::string example_;
};

/// Checks the whole column of `--order-by` of one file, in file order.
class order_reader {
 public:
  explicit order_reader(reading_options const& reading) : order_{reading.dates} {}

  /// Returns the cells, trimmed and with nulls for blank ones, for `row_order`. Returns null, and
  /// tells `report`, at a cell that is no date or number, at one that contradicts an earlier one,
  /// and at a blank one whose row has an amount.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(
      cell_column const& column, std::function<bool(std::size_t row)> const& has_amount,
      part_report& report);

 private:
  [[nodiscard]] bool is_order_given() const noexcept { return order_ && decided_by_.empty(); }

  /// What is wrong with a cell that is not blank.
  std::optional<std::string> check_cell(std::string_view text);
  std::optional<std::string> check_date_order(std::string_view text);

  std::optional<date_order> order_;
  std::string decided_by_;  ///< The cell that showed `order_`, unless the flag gave it.
  order_kinds kinds_;
};

/// The order of all rows of a run. It waits for the last value of each file, which may be the one
/// that shows whether days or months come first.
class row_order {
 public:
  explicit row_order(reading_options const& reading) : flag_{reading.dates} {}

  /// Takes what an `order_reader` gave.
  void add(arrow::Array const& cells) { append_cells(cells, cells_); }

  /// Throws if day and month could swap in the file, or if its values do not go with the others.
  void end_file(std::string_view file, std::string_view column);

  /// Text whose bytes sort as the values of rows [first, first + count) do, with nulls for blanks.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> keys(std::size_t first, std::size_t count) const;

 private:
  std::optional<date_order> flag_;
  text_cells cells_;
  std::vector<date_order> orders_;  ///< For each row of the files that have ended.
  order_kinds kinds_;
};

}  // namespace crossfoot::cli
