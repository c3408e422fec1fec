// crossfoot balance
#pragma once

#include "cli/options.hpp"

namespace crossfoot::cli {

/// Returns what goes to standard output.
[[nodiscard]] std::string run_balance(options const& chosen);

}  // namespace crossfoot::cli
