// What is wrong with a place in a file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace crossfoot::cli {

/// A line of CSV or a row of another format, counted from 0.
using line_number = std::uint64_t;

struct fault {
  line_number line;
  std::optional<std::string> column;  ///< Nothing if the whole row is at fault.
  std::string problem;                ///< With the text at fault and the way out.
};

}  // namespace crossfoot::cli
