// Sums of stretches of a column, and of the rows and columns of a matrix.
//
// Each sum is that of `crossfoot::sum`. These calls wait, and throw if a value is invalid, naming
// its row, or if a sum does not fit, naming the first such.
#pragma once

#include <crossfoot/algorithm/column.hpp>

namespace crossfoot {

/// Row i is the sum of `values` from `offsets[i]` up to `offsets[i + 1]`. The offsets are int32 or
/// int64, have no nulls and do not decrease.
[[nodiscard]] column segmented_sum(executor const& on, column_view const& values,
                                   column_view const& offsets, std::optional<type> result = {});

// `matrix` holds `rows` rows of `columns` values, one row after another.
[[nodiscard]] column row_sums(executor const& on, column_view const& matrix, std::size_t rows,
                              std::size_t columns, std::optional<type> result = {});
[[nodiscard]] column column_sums(executor const& on, column_view const& matrix, std::size_t rows,
                                 std::size_t columns, std::optional<type> result = {});

}  // namespace crossfoot
