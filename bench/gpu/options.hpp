#pragma once

#include <functional>
#include <string>

namespace crossfoot::bench {

struct options {
  bool csv = false;
  int log_rows = 28;
  int runs = 15;
  std::function<bool(std::string const& name)> wants;
};

/// Returns whether every result was right.
bool run_cases(options const& chosen);

/// Prints times alone, as CSV tables. The longest column has 32 times the chosen rows.
void run_sweep(options const& chosen);

}  // namespace crossfoot::bench
