// Where the work runs: `--device` and `--threads`.
#pragma once

#include "cli/options.hpp"
#include "ledger/rules/context.hpp"

#include <crossfoot/algorithm/executor.hpp>

namespace crossfoot::cli {

/// From `--threads`, or else one for each core that the process may use.
[[nodiscard]] int thread_count(options const& chosen) noexcept;

/// What to add with, for a subcommand that parses on the host. Names the choice under `--verbose`.
[[nodiscard]] executor choose_executor(options const& chosen);

struct devices {
  executor adder;
  std::shared_ptr<bulk_device> parser;  ///< For CSV. Null if the host parses it.
};

/// The same for a subcommand that totals `chosen.files`, by their formats and sizes.
[[nodiscard]] devices choose_devices(options const& chosen);

/// Throws, for `--device gpu`.
[[noreturn]] void refuse_gpu(std::string_view cause);

}  // namespace crossfoot::cli
