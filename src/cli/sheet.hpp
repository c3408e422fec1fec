// A result as text, cell by cell.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace crossfoot::cli {

/// Keys and text may hold any bytes; counts and amounts hold only numbers.
enum class column_role { key, text, count, amount };

/// Nothing for a null.
using text_cells = std::vector<std::optional<std::string>>;

struct sheet_column {
  std::string name;
  column_role role;
  text_cells cells;
  std::shared_ptr<arrow::Array> values{};  ///< The same in their own type, if they have one.

  [[nodiscard]] bool is_text() const noexcept {
    return role == column_role::key || role == column_role::text;
  }
};

/// At least one column, and all of one length.
using sheet = std::vector<sheet_column>;

/// Writes out values of any type, and numbers with every digit.
void append_cells(arrow::Array const& values, text_cells& cells);

/// Nulls become empty.
[[nodiscard]] std::vector<std::string_view> views_of(text_cells const& cells);

/// Copies cells of any bytes. Empty ones become nulls.
[[nodiscard]] std::shared_ptr<arrow::ArrayData> to_array(std::span<std::string_view const> cells);

/// Writes out every digit of a result whose first columns are the keys, and gives those
/// `key_names`.
[[nodiscard]] sheet to_sheet(arrow::RecordBatch const& result,
                             std::vector<std::string> const& key_names);

}  // namespace crossfoot::cli
