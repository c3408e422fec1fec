// What every call on lines sets up: resident cells, tasks that suit the back end, and tables.
#pragma once

#include "core/columns.hpp"
#include "matrix/along.hpp"
#include "matrix/jobs.hpp"

namespace crossfoot::detail {

/// The columns of a stack as resident lines.
class line_source {
 public:
  /// With `missing::raise`, throws for the first NaN or null, row by row of the caller's matrix.
  line_source(backend& on, char const* operation, matrix_stack const& values, missing policy);

  [[nodiscard]] std::size_t lines() const noexcept { return layers_ * ref_.width; }
  [[nodiscard]] std::size_t length() const noexcept { return length_; }

  /// The lines from `first` on.
  [[nodiscard]] lines_ref from(std::size_t first) const noexcept {
    lines_ref rest = ref_;
    rest.first_line = first;
    return rest;
  }

  /// The rows of a chunk, and the most that a line or a group can have to be a single task.
  struct chunk_limits {
    std::size_t rows;
    std::size_t whole_rows;
    int lane_bits;
  };

  /// For `lines` of these lines, in which a result has about `length` cells.
  [[nodiscard]] chunk_limits limits(std::size_t lines, std::size_t length, bool gathered) const;

  /// Tasks for `lines` of these lines. If they `can_be_whole` and are short, each is one task.
  [[nodiscard]] task_list tasks(std::size_t lines, bool can_be_whole) const;

  /// Throws for the first invalid value, if there is one.
  void require_valid() const { require_no_cell(false); }

  /// Throws for a line's result, such as "the sum", that did not fit `result`.
  [[noreturn]] void throw_for_line(std::string const& subject, job_failure failure,
                                   type result) const;

 private:
  void require_no_cell(bool missing) const;

  backend& on_;
  char const* operation_;
  resident_column cells_;
  lines_ref ref_;
  std::size_t length_;
  std::size_t layers_;
  bool transposed_;
};

/// Owns the digits of `slots` sums, which start at zero.
class sum_table {
 public:
  /// Each term is the product of one or two `factors`.
  sum_table(backend& on, std::size_t slots, bool floating, int factors = 1);

  [[nodiscard]] shared_sums shared() const noexcept { return shared_; }

  /// The sums; for floats, perhaps only the words that they have reached. May wait.
  [[nodiscard]] digit_table const& finished();

  /// Sets the sums to zero for the next batch. Does nothing until `finished` has been called.
  void clear();

 private:
  backend& on_;
  bool floating_;
  buffer_of<std::uint64_t> memory_;
  shared_sums shared_;
  digit_table finished_;
};

/// The lines that keep their tables in a bounded amount of memory.
[[nodiscard]] std::size_t lines_per_batch(backend const& on, std::size_t lines) noexcept;

/// Runs a pass, and returns the first task that failed. Waits, unless the values are floats.
std::optional<job_failure> run_sums(backend& on, line_sums pass, type of);

// These fail for an invalid value, and wait if there can be one.
std::optional<job_failure> run_terms(backend& on, line_terms const& pass);
std::optional<job_failure> run_extremes(backend& on, find_line_extremes const& pass);

}  // namespace crossfoot::detail
