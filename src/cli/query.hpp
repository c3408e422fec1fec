// The command line as a query of the table layer.
#pragma once

#include "cli/options.hpp"

#include <crossfoot/table/totals.hpp>

namespace crossfoot::cli {

/// What `--stats` takes.
[[nodiscard]] std::vector<std::string> statistic_names();

/// Whether a mean, variance or stddev is asked for.
[[nodiscard]] bool has_ratio(options const& chosen);

/// The names of the columns of a batch: as typed, but all different.
[[nodiscard]] std::vector<std::string> batch_names(reading_options const& reading);

/// Throws for flags that binary floats cannot follow.
void require_float_options(options const& chosen);

/// The statistics of each group, in a file whose amounts are binary floats or not.
[[nodiscard]] table::query make_query(options const& chosen, bool floats);

}  // namespace crossfoot::cli
