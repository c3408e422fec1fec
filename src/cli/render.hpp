// The output formats. Text from a file stays text in each.
#pragma once

#include "cli/sheet.hpp"

namespace crossfoot::cli {

/// What a cell of CSV output reads back as: no formula, and nothing that controls a terminal.
[[nodiscard]] std::string inert_text(std::string_view text);

/// Aligned columns. `grand_total` has one row, and the columns of `groups` that are no keys.
[[nodiscard]] std::string render_table(sheet const& groups,
                                       std::optional<sheet> const& grand_total);

/// A header line and a line for each row.
[[nodiscard]] std::string render_csv(sheet const& groups);

/// An array with an object for each row. Throws if two columns have one name.
[[nodiscard]] std::string render_json(sheet const& groups);

}  // namespace crossfoot::cli
