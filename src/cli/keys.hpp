// Cells of text to keys.
#pragma once

#include "cli/null_rows.hpp"
#include "cli/report.hpp"

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// Reads the cells of one column for one worker.
class key_reader {
 public:
  /// Returns the cells trimmed and in NFC, with nulls for blank ones, good until the next call.
  /// Returns null at a cell that is not UTF-8, and puts it in `report`.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> read(cell_column const& column,
                                                       part_report& report);

 private:
  void copy_trimmed(std::span<std::string_view const> cells);
  bool compose_all(cell_column const& column, part_report& report);

  std::string bytes_;  ///< May go on past the last offset.
  std::vector<std::int64_t> offsets_;
  null_rows nulls_;
};

}  // namespace crossfoot::cli
