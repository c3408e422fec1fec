// Tells a file's own totals and balances from its postings, by each row's words and gaps.
#pragma once

#include "ledger/columns/header.hpp"
#include "ledger/footing/special_rows.hpp"

#include <functional>

namespace crossfoot::ledger {

struct found_row {
  std::size_t row;
  row_kind kind;
  /// Of a total row that lacks none of a posting's cells. Else empty.
  std::string_view doubtful_label{};
};

struct row_survey {
  std::vector<found_row> rows;  ///< In order. Each has an amount.
  bool has_amounts = false;
  std::optional<std::size_t> last_posting;  ///< Unless a total or a balance follows it.
  bool is_last_doubtful = false;            ///< It lacks a cell or has a label.
  std::vector<std::size_t> sparse_rows{};   ///< All of them. `rows` has only the first.
};

/// `survey_rows` finds nothing in a row of CSV unless a cell has a label or these say so. The jobs
/// of the bulk parser rely on that.
struct survey_limits {
  /// The row's cell in this column is blank, or one up to it begins with a star.
  std::size_t lead = 0;
  /// The row has this many blank cells, amounts aside.
  std::size_t sparse_gaps = ~std::size_t{0};
};

[[nodiscard]] survey_limits limits_of_survey(header const& columns, std::size_t usual_cells);

/// A row is sparse if it fills at most half of `usual_cells`.
[[nodiscard]] row_survey survey_rows(grid const& rows, header const& columns,
                                     std::size_t usual_cells,
                                     std::function<bool(std::size_t row)> const& has_amount);

}  // namespace crossfoot::ledger
