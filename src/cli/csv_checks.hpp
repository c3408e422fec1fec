// Rows of CSV that parse, but that would give a wrong total if they were read as postings.
#pragma once

#include "cli/csv_rows.hpp"
#include "cli/header.hpp"

namespace crossfoot::cli {

/// Refuses a row with another number of cells than the header, unless it is blank, and a quoted
/// cell that has swallowed rows.
void check_row_shapes(csv_rows const& rows, header const& columns, char delimiter,
                      part_report& report);

/// The rows, in order, that have an amount and look like a total of other rows.
[[nodiscard]] std::vector<std::size_t> find_total_rows(csv_rows const& rows, header const& columns,
                                                       std::span<std::string_view const> amounts);

}  // namespace crossfoot::cli
