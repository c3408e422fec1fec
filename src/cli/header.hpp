// Finds the columns that the command line names.
#pragma once

#include "cli/reading_options.hpp"

namespace crossfoot::cli {

/// The names of a file's columns, and the positions of those that are read.
struct header {
  /// Names match regardless of letter case and spacing; `#6` is the sixth column. Throws if one
  /// fits no column or two.
  header(std::vector<std::string> column_names, reading_options const& reading);

  std::vector<std::string> names;
  std::size_t amount;
  std::optional<std::size_t> rate;   ///< The column of `--times`.
  std::optional<std::size_t> order;  ///< The column of `--order-by`.
  std::vector<std::size_t> keys;
  /// Opening balances as `total` writes them: each row is a total, and none is a total of others.
  bool holds_sums = false;
};

}  // namespace crossfoot::cli
