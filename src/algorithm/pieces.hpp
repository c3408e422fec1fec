// Algorithms over columns that come in pieces, as chunked columns and arrays with axes do.
#pragma once

#include <crossfoot/algorithm/scalar.hpp>
#include <crossfoot/algorithm/scan.hpp>

#include "algorithm/requests.hpp"

#include <list>
#include <span>
#include <vector>

namespace crossfoot::detail {

/// `summarize` over batch after batch.
class summary {
 public:
  /// Throws if a request does not suit its columns. `on` outlives the summary.
  summary(executor const& on, std::vector<type> columns, std::vector<request> requests);
  summary(summary const&) = delete;
  summary& operator=(summary const&) = delete;
  ~summary();

  /// The columns have the summary's types. Waits. Throws if a value is invalid, naming its row.
  void add(std::span<column_view const> columns);

  [[nodiscard]] std::vector<scalar> results() const;

 private:
  class walk;

  backend& on_;
  std::vector<type> types_;
  std::vector<request> requests_;
  std::list<walk> walks_;
  std::vector<walk*> sources_;  ///< One for each request.
  std::size_t rows_ = 0;
};

// `inclusive_scan` of resident values, with a row of `out` for each.

/// There is at least one chunk. All have one type, and none overlaps `out`.
void scan_chunks(executor const& on, std::span<column_view const> chunks, output_view const& out);

/// Starts again from zero after every `columns` values.
void scan_rows(executor const& on, column_view const& matrix, std::size_t columns,
               output_view const& out);

}  // namespace crossfoot::detail
