// A result as text, cell by cell.
#pragma once

#include <crossfoot/table/batch.hpp>

#include <optional>
#include <string>
#include <vector>

namespace crossfoot::cli {

enum class column_role { key, count, amount };

struct sheet_column {
  std::string name;
  column_role role;
  std::vector<std::optional<std::string>> cells;  ///< Nothing for a null.
};

/// At least one column, and all of one length.
using sheet = std::vector<sheet_column>;

/// Writes out every digit of a result whose first columns are the keys, and gives those
/// `key_names`.
[[nodiscard]] sheet to_sheet(table::batch result, std::vector<std::string> const& key_names);

}  // namespace crossfoot::cli
