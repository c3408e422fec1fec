// From a row's cells of money to its one amount.
#pragma once

#include "cli/amounts.hpp"
#include "cli/reading_options.hpp"

#include <unordered_set>

namespace crossfoot::cli {

/// Debits minus credits, which are decimal128 of any scales, or floats of one type of which a row
/// has only one that is not zero. A row is null only if both are. Returns null if either is, or at
/// a row that has no exact difference, which `report` then names by the line of `credit_cells`.
[[nodiscard]] std::shared_ptr<arrow::ArrayData> net_amounts(
    std::shared_ptr<arrow::ArrayData> const& debits,
    std::shared_ptr<arrow::ArrayData> const& credits, cell_column const& credit_cells,
    part_report& report);

/// Reports each currency mark of each total the first time that one worker meets it.
class currency_watch {
 public:
  explicit currency_watch(reading_options const& reading) noexcept
      : key_count_{std::min(reading.separating_keys, reading.by.size())} {}

  /// `batch` begins with the keys, and `amounts` has just read `column`.
  void note(arrow::ArrayDataVector const& batch, amount_reader const& amounts,
            cell_column const& column, part_report& report);

 private:
  std::size_t key_count_;
  std::unordered_set<std::string> seen_;
};

}  // namespace crossfoot::cli
