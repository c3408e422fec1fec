// What workers find in the parts of a file.
#pragma once

#include "cli/footing.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace crossfoot::cli {

/// The digits of an amount on each side of the point. 0.001 has -2 whole digits.
struct extent {
  static constexpr int of_zero = -1000;

  int whole_digits = of_zero;
  int decimals = 0;
};

/// The columns of numbers. Each has a scale of its own.
enum class figure : std::uint8_t { amount, rate };

/// An amount that reaches further from the point than any that its worker read before it. Workers
/// read in file order, so these include every amount that is such a record for the whole file.
struct landmark {
  line_number line;
  std::string column;
  std::string text;
  extent size;
  figure kind;
};

/// The first amount with a currency mark that a worker has read for one total.
struct currency_sighting {
  line_number line;
  std::string column;
  std::string text;
  std::string total;  ///< As `currency_book` takes it.
  std::string mark;
};

/// Lines count from the start of the part.
struct part_report {
  explicit part_report(std::size_t part) noexcept : part{part} {}

  /// Keeps the earliest fault.
  void refuse(fault found) {
    if (!first_fault || found.line < first_fault->line) first_fault = std::move(found);
  }

  std::size_t part;
  line_number lines = 0;
  std::vector<landmark> landmarks;
  std::vector<currency_sighting> currencies;
  part_footing footing;
  bool has_sides = false;  ///< An amount had CR or DR.
  std::optional<fault> first_fault;
};

/// One column of some rows of a part. Blank cells are nulls.
struct cell_column {
  std::string const& name;
  std::span<std::string_view const> cells;
  /// May be slow. Gives nothing for an entry of a dictionary that no row uses.
  std::function<std::optional<line_number>(std::size_t cell)> line_of;
  /// If the cells lie in one buffer, an address in it before which none begins.
  char const* floor = nullptr;
  /// The way out for a cell that is not UTF-8.
  char const* encoding_advice = "give the file's --encoding, such as cp1252";
};

}  // namespace crossfoot::cli
