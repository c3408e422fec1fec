// What every subcommand needs to hand its rows to the table layer.
#pragma once

#include "cli/options.hpp"

#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/table/batch.hpp>

#include <arrow/type_fwd.h>

#include <span>

namespace crossfoot::cli {

class ledger;

/// From `--threads`, or else one for each core that the process may use.
[[nodiscard]] int thread_count(options const& chosen) noexcept;

/// What to add with; a CPU gets `cpu_threads`. Names the choice under `--verbose`.
[[nodiscard]] executor choose_executor(options const& chosen, int cpu_threads);

/// The first columns, one for each name, as a record batch that shares their memory.
[[nodiscard]] table::batch to_batch(arrow::ArrayDataVector columns,
                                    std::span<std::string const> names);

/// Tells the user of each flag that changes nothing in this call.
void note_idle_flags(options const& chosen, ledger const& source);

}  // namespace crossfoot::cli
