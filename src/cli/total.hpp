// crossfoot total
#pragma once

#include "cli/options.hpp"

namespace crossfoot::cli {

/// Returns what goes to standard output.
[[nodiscard]] std::string run_total(options const& chosen);

}  // namespace crossfoot::cli
