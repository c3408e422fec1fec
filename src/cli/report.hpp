// What workers find in the parts of a file, and the check that puts it back in file order.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace crossfoot::cli {

/// A line of CSV or a row of Parquet, counted from 0.
using line_number = std::uint64_t;

struct fault {
  line_number line;
  std::optional<std::string> column;  ///< Nothing if the whole row is at fault.
  std::string problem;                ///< With the text at fault and the way out.
};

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

/// Lines count from the start of the part.
struct part_report {
  explicit part_report(std::size_t part) noexcept : part{part} {}

  /// Keeps the earliest fault.
  void refuse(fault found);

  std::size_t part;
  line_number lines = 0;
  std::vector<landmark> landmarks;
  std::optional<fault> first_fault;
};

/// One column of some rows of a part. Blank cells are nulls.
struct cell_column {
  std::string const& name;
  std::span<std::string_view const> cells;
  /// May be slow. Gives nothing for an entry of a dictionary that no row uses.
  std::function<std::optional<line_number>(std::size_t cell)> line_of;
};

/// Takes reports in any order and finds the earliest bad line of the file.
class audit {
 public:
  /// `unit` is "line" or "row".
  explicit audit(std::string_view unit) : unit_{unit} {}

  /// Parts are numbered from 0, and each comes once.
  void add(part_report report);

  /// Known once every part up to the bad one has come.
  [[nodiscard]] std::optional<std::string> const& error() const noexcept { return error_; }

 private:
  void check(part_report& report);
  [[nodiscard]] std::optional<fault> admit(landmark const& amount);

  std::string unit_;
  std::map<std::size_t, part_report> waiting_;
  std::size_t next_part_ = 0;
  line_number next_line_ = 0;
  std::array<landmark, 2> widest_{};  ///< For each `figure`.
  std::array<landmark, 2> finest_{};
  std::optional<std::string> error_;
};

}  // namespace crossfoot::cli
