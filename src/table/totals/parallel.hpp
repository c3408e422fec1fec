// For callers that fill a state on each of their own threads, and write the result from each.
#pragma once

#include <crossfoot/algorithm/column.hpp>
#include <crossfoot/table/totals.hpp>

namespace crossfoot::detail {

/// A state on `on` with the rows of one or more states of one query, under the rules of
/// `totals::merge`. All threads of `on` share the work, and each part is freed once it is read.
[[nodiscard]] table::totals merge_all(executor const& on, std::vector<table::totals> parts);

/// The same for two states that stay as they are, on the executor of the first.
[[nodiscard]] table::totals merge_copies(table::totals const& a, table::totals const& b);

/// The rows of `totals::result`, any stretch at a time. The state must outlive this and not change.
///
/// Any number of threads may ask at once.
class result_pieces {
 public:
  /// Sorts the groups, on the state's executor.
  explicit result_pieces(table::totals const& state);

  [[nodiscard]] std::size_t size() const noexcept { return groups_.size(); }

  [[nodiscard]] table::batch rows(std::size_t first, std::size_t count) const;
  /// Those of the same rows that `totals::nonzero_result` has.
  [[nodiscard]] table::batch nonzero_rows(std::size_t first, std::size_t count) const;
  /// Only their key columns.
  [[nodiscard]] table::batch keys(std::size_t first, std::size_t count) const;

 private:
  table::totals const& state_;
  column groups_;
};

}  // namespace crossfoot::detail
