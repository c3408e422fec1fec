// An Arrow array as cells of text.
#pragma once

#include "cli/sheet.hpp"

namespace crossfoot::cli {

/// Also for a dictionary of text.
[[nodiscard]] bool holds_text(arrow::DataType const& type) noexcept;

struct arrow_cells {
  /// Borrows text, and prints any other type. Nulls become empty.
  void gather(arrow::Array const& values);

  std::vector<std::string_view> cells;
  text_cells printed;
};

}  // namespace crossfoot::cli
