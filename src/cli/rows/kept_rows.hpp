// The rows of a ledger in file order, kept as columns, for the subcommands that print each row.
#pragma once

#include "cli/run.hpp"

namespace crossfoot::cli {

/// Some consecutive rows. The members are those of `postings`, but own their memory.
struct row_batch {
  [[nodiscard]] std::int64_t size() const noexcept;
  /// The rows at some positions.
  [[nodiscard]] row_batch taken(arrow::Array const& rows) const;
  [[nodiscard]] arrow::ArrayDataVector key_data() const;

  arrow::ArrayVector
      keys;  ///< Text, as they print, so that files may store them in different types.
  std::shared_ptr<arrow::Array> amounts;
  std::shared_ptr<arrow::Array> order;
  arrow::ArrayVector cells;
  bool are_openings = false;
};

struct kept_file {
  std::string name;
  header layout;
  bool is_newest_first;  ///< By its opening and closing balances.
  bool has_summary;      ///< As in `summary`.
  std::vector<row_batch> batches;
};

/// Reads a file on all threads. `balance` also keeps the rows that have no amount. Each thread
/// shows its batches to `observe`, if that is set.
[[nodiscard]] kept_file keep_rows(
    options const& chosen, ledger_run& run, std::string const& file,
    std::function<void(std::size_t thread, row_batch const&)> const& observe);

}  // namespace crossfoot::cli
