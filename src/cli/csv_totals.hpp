// Tells a file's own total rows from its postings.
#pragma once

#include "cli/csv_rows.hpp"
#include "cli/header.hpp"

namespace crossfoot::cli {

struct found_total {
  std::size_t row;
  /// Of a row that has a total word, but lacks none of a posting's cells. Else empty.
  std::string_view doubtful_label;
  /// It has a hint of a label, and counts as a posting unless it equals the rows above it.
  bool is_posting;
};

struct total_survey {
  std::vector<found_total> totals;  ///< In order. Each has an amount.
  /// The last row with an amount, if it is no total, and lacks a cell or has a label.
  std::optional<std::size_t> doubtful_end;
};

/// `credits` is empty unless the header has them.
[[nodiscard]] total_survey find_total_rows(csv_rows const& rows, header const& columns,
                                           std::span<std::string_view const> amounts,
                                           std::span<std::string_view const> credits);

}  // namespace crossfoot::cli
