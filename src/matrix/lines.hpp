// How a pass walks a matrix. A line is the cells behind one result: a column for axis 0, a row for
// axis 1. Lines are cut into chunks, and each chunk of each line is a task.
#pragma once

#include <crossfoot/accumulator/digit_table.hpp>

#include "core/backend.hpp"
#include "core/column_ref.hpp"

namespace crossfoot::detail {

/// Lines in layers of `width`. An array that is reduced along a middle axis has several layers.
struct lines_ref {
  input_ref cells;
  std::size_t origin = 0;
  std::ptrdiff_t step = 0;    ///< From one cell of a line to the next.
  std::ptrdiff_t stride = 0;  ///< From one line of a layer to the next.
  std::ptrdiff_t layer_stride = 0;
  std::size_t width = 0;
  std::size_t first_line = 0;  ///< The line that a pass calls 0.

  /// The row of `cells` in which a line starts. Negative strides wrap around, to the right row.
  [[nodiscard]] CROSSFOOT_INLINE std::size_t start(std::size_t line) const noexcept {
    line += first_line;
    if (line < width) return origin + line * stride;
    return origin + line / width * layer_stride + line % width * stride;
  }

  [[nodiscard]] CROSSFOOT_INLINE bool is_missing(std::size_t cell, bool skip_nan) const noexcept {
    return !cells.validity[cell] || (skip_nan && cells.is_nan(cell));
  }
};

/// Places [first, last) of a sorted order of rows, all in one group.
struct group_chunk {
  static constexpr std::uint32_t whole = ~std::uint32_t{0};

  std::uint32_t first;
  std::uint32_t last;
  std::uint32_t group;
  std::uint32_t split;  ///< Counts the groups that have several chunks, or is `whole`.
};

struct line_task {
  std::size_t line;
  std::size_t first;
  unsigned rows;
  bool whole;          ///< The task has all cells of a result, and writes it.
  std::size_t target;  ///< A row of the output if `whole`, and otherwise a slot of the table.
};

struct task_list {
  /// A task has no more rows, so that its total fits the kernels' integers.
  static constexpr std::size_t max_rows = 2048;

  std::size_t lines = 0;
  std::size_t length = 0;      ///< Of a line.
  std::size_t chunk_rows = 0;  ///< The most in a chunk.
  std::size_t chunks = 0;
  bool whole = false;
  /// On a GPU, 2^lane_bits threads of one warp share a task, and take its rows in turn.
  int lane_bits = 0;
  // Only for groups.
  group_chunk const* listed = nullptr;
  std::uint32_t const* order = nullptr;

  [[nodiscard]] CROSSFOOT_INLINE std::size_t size() const noexcept { return chunks * lines; }
  [[nodiscard]] CROSSFOOT_INLINE unsigned lanes() const noexcept { return 1U << lane_bits; }
  [[nodiscard]] CROSSFOOT_INLINE std::size_t threads() const noexcept {
    return size() << lane_bits;
  }

  [[nodiscard]] CROSSFOOT_INLINE line_task at(std::size_t chunk, std::size_t line) const noexcept {
    if (listed == nullptr) {
      std::size_t const first = chunk * chunk_rows;
      return {line, first, static_cast<unsigned>(lesser(chunk_rows, length - first)), whole, line};
    }
    group_chunk const one = listed[chunk];
    bool const alone = one.split == group_chunk::whole;
    return {line, one.first, one.last - one.first, alone,
            (alone ? one.group : one.split) * lines + line};
  }

  /// Neighbouring tasks have neighbouring lines.
  [[nodiscard]] CROSSFOOT_INLINE line_task operator[](std::size_t index) const noexcept {
    return index < lines ? at(0, index) : at(index / lines, index % lines);
  }

  /// The row at a place of the order.
  [[nodiscard]] CROSSFOOT_INLINE std::size_t row(std::size_t place) const noexcept {
    return order != nullptr ? order[place] : place;
  }
};

/// Exact sums that any number of threads add to. Floats count in the units of a double.
struct shared_sums {
  digit_table digits;
  /// The complement of the lowest word that a sum has reached, and the end of the highest. Both
  /// start at zero and only rise. Finishing reads just those words.
  std::uint32_t* reach = nullptr;

  /// Adds signed `value` times 2^position.
  CROSSFOOT_HOST_DEVICE void add(std::size_t slot, std::uint64_t value,
                                 int position) const noexcept {
    if (value == 0) return;
    digits.add_at(slot, value, position, shared_add{});
    // The value touches two words, and a third takes any number of carries.
    raise_to(reach, ~static_cast<std::uint32_t>(position / 64));
    raise_to(reach + 1, static_cast<std::uint32_t>(position / 64 + 3));
  }

  /// The top two bits of `value` are equal.
  template <int N>
  CROSSFOOT_INLINE void add(std::size_t slot, wide<N> const& value, int position) const noexcept {
    for (int i = 0; i < N; ++i) add(slot, signed_digit(value, i), position + 64 * i);
  }

  CROSSFOOT_INLINE void meet(std::size_t slot, special_set met) const noexcept {
    if (met != 0) atomic_word<special_set>{digits.specials[slot]}.fetch_or(met, relaxed);
  }
};

/// What a task has seen, beside its total.
struct line_tally {
  special_set met = 0;
  unsigned absent = 0;  ///< Nulls, and NaNs that were skipped.
};

/// A pass that sums each task. Whole tasks go to `out`, and the others to `table`.
struct line_sums {
  /// The signed digits that hold any sum of floats or of fixed-point values.
  static constexpr int words = float_term::sum_limbs;

  lines_ref values;
  task_list tasks;
  bool skip_nan = false;
  output_ref out;
  shared_sums table;
  std::uint64_t* counts = nullptr;   ///< If given, gets the values in each slot.
  std::uint64_t* failure = nullptr;  ///< A packed `job_failure`. Sums of floats cannot fail.

  /// Delivers signed `total` times 2^position.
  template <bool Floating>
  CROSSFOOT_INLINE void put(line_task const& task, wide<3> const& total, int position,
                            line_tally const& seen) const noexcept {
    if (!task.whole) {
      table.add(task.target, total, position);
      share(task, seen);
    } else if (Floating) {
      out.store_float(task.target, combined(seen.met), truncated<2>{magnitude(resize<2>(total))},
                      position + ieee<double>::unit, is_negative(total));
    } else {
      fail(task, seen.met != 0
                     ? errc::invalid_value
                     : out.store_exact(task.target, magnitude(total), is_negative(total)));
    }
  }

  /// Delivers a total of `words` signed digits.
  CROSSFOOT_HOST_DEVICE void put(line_task const& task, std::uint64_t const* digits,
                                 line_tally const& seen) const noexcept {
    if (!task.whole) {
      for (int i = 0; i < words; ++i) table.add(task.target, digits[i], 64 * i);
      return share(task, seen);
    }
    total_value<words> total{{}, words, 0, false, combined(seen.met)};
    total.negative = read_digits(digits, 1, words, total.limbs);
    fail(task, out.store_total(task.target, total, ieee<double>::unit));
  }

 private:
  CROSSFOOT_INLINE void share(line_task const& task, line_tally const& seen) const noexcept {
    table.meet(task.target, seen.met);
    if (counts != nullptr) fetch_add(counts + task.target, task.rows - seen.absent);
    if (!values.cells.floating && seen.met != 0) fail(task, errc::invalid_value);
  }

  CROSSFOOT_INLINE void fail(line_task const& task, errc code) const noexcept {
    if (code != errc::none) raise_to(failure, job_failure{task.target, code}.pack());
  }
};

// `of` is the type of the values. Neither waits.
void sum_lines(cpu_backend& on, line_sums const& pass, type of);
void sum_lines(gpu_backend& on, line_sums const& pass, type of);

}  // namespace crossfoot::detail
