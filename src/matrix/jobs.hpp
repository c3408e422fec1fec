// The passes over lines in which each thread stands alone. Both back ends compile them.
#pragma once

#include "matrix/lines.hpp"
#include "matrix/quotient.hpp"
#include "statistic/measure.hpp"

namespace crossfoot::detail {

/// Calls `use(row, cell)` for the rows of a task that fall to thread `index`.
template <class Use>
CROSSFOOT_INLINE void for_lane(lines_ref const& values, task_list const& tasks,
                               line_task const& task, std::size_t index, Use use) noexcept {
  constexpr unsigned ahead = 8;
  std::size_t const start = values.start(task.line), last = task.first + task.rows;
  for (std::size_t row = task.first + (index & (tasks.lanes() - 1)); row < last;
       row += tasks.lanes()) {
    std::size_t const later = row + ahead * tasks.lanes();
    if (later < last) values.cells.prefetch(start + later * values.step);
    use(row, start + row * values.step);
  }
}

enum class line_term : std::uint8_t {
  absolute,  ///< |a|
  square,    ///< a a
  product,   ///< a b
  weight,    ///< b, where a is present too
};

/// A pass that adds a term of each cell to its line's slot.
struct line_terms {
  lines_ref a;
  lines_ref b;
  task_list tasks;
  line_term kind;
  bool skip_nan;
  shared_sums table;
};

// The squares or products of floats, in tasks that list no groups. Neither waits.
void multiply_float_lines(cpu_backend& on, line_terms const& pass);
void multiply_float_lines(gpu_backend& on, line_terms const& pass);

/// Fails on an invalid value.
template <bool Floating>
struct add_line_terms : line_terms {
  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t index) const noexcept {
    // A float's term has up to 117 bits, so 2^11 of them at 120 positions fit 248. The window moves
    // to any term that it misses, after emptying itself into the table.
    [[maybe_unused]] constexpr int span = 120, below = 80;
    constexpr int limbs = Floating ? 4 : 5;
    line_task const task = tasks[index >> tasks.lane_bits];
    bool const paired = kind >= line_term::product;
    std::size_t const other_start = paired ? b.start(task.line) : 0;
    wide<limbs> total{};
    int base = 0;
    special_set met = 0;
    for_lane(a, tasks, task, index, [&](std::size_t row, std::size_t cell) {
      std::size_t const other = other_start + row * b.step;
      if (a.is_missing(cell, skip_nan) || (paired && b.is_missing(other, skip_nan))) return;
      auto const term = term_at(cell, other);
      met |= only(term.kind);
      if (is_zero(term.value)) return;
      wide<limbs> value = sign_extend<limbs>(term.value);
      if constexpr (Floating) {
        if (term.position < base || term.position >= base + span) {
          if (!is_zero(total)) table.add(task.target, total, base);
          total = {};
          base = greater(term.position - below, 0);
        }
        value = value << ((term.position - base) & 127);
      }
      total = total + value;
    });
    table.add(task.target, total, base);
    table.meet(task.target, met);
    return Floating || met == 0 ? errc::none : errc::invalid_value;
  }

 private:
  /// Beside floats, an integer is a float with all its 64 bits.
  [[nodiscard]] CROSSFOOT_INLINE static auto read(input_ref const& cells,
                                                  std::size_t cell) noexcept {
    if constexpr (Floating) {
      if (!cells.floating)
        return float_term{{static_cast<std::uint64_t>(cells.coefficient(cell))},
                          -ieee<double>::unit};
    }
    return cells.term<Floating>(cell);
  }

  [[nodiscard]] CROSSFOOT_INLINE auto term_at(std::size_t cell, std::size_t other) const noexcept {
    auto const x = read(a.cells, cell);
    auto const y = kind >= line_term::product ? read(b.cells, other) : x;
    using product = decltype(x * y);
    if (kind == line_term::square || kind == line_term::product) return x * y;
    auto const alone = absolute_if(y, kind == line_term::absolute);
    return product{sign_extend<product::limbs>(alone.value), alone.position, alone.kind};
  }
};

/// Leaves the row of each line's extreme in the table, by compare-and-swap. Fails on an invalid
/// value.
struct find_line_extremes {
  lines_ref values;
  task_list tasks;
  extreme_order<int128> order;
  bool skip_nan;
  std::uint64_t* rows_after;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t index) const noexcept {
    line_task const task = tasks[index >> tasks.lane_bits];
    std::uint64_t row_after = 0;
    int128 least = 0;
    bool valid = true;
    for_lane(values, tasks, task, index, [&](std::size_t row, std::size_t cell) {
      if (values.is_missing(cell, skip_nan)) return;
      int128 const bits = values.cells.coefficient(cell), key = order.key(bits);
      valid &= values.cells.range.holds(bits);
      if (row_after == 0 || key < least) least = key, row_after = row + 1;
    });
    extreme_row const best = extreme_at(task.line, row_after);
    atomic_word<std::uint64_t> const shared{rows_after[task.target]};
    for (std::uint64_t seen = shared.load(relaxed);
         order.beats(best, extreme_at(task.line, seen)) &&
         !shared.compare_exchange_weak(seen, row_after, relaxed);) {
    }
    return valid ? errc::none : errc::invalid_value;
  }

  [[nodiscard]] CROSSFOOT_INLINE extreme_row extreme_at(std::size_t line,
                                                        std::uint64_t row_after) const noexcept {
    if (row_after == 0) return {};
    std::size_t const cell = values.start(line) + (row_after - 1) * values.step;
    return {to_wide(values.cells.coefficient(cell)), row_after};
  }
};

/// Completes a line's extreme with its value.
struct read_line_extremes {
  find_line_extremes found;
  extreme_table table;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t line) const noexcept {
    table.set(line, found.extreme_at(line, found.rows_after[line]));
  }
};

/// Fails on an invalid value, or with `missing` on a NaN or a null. Cells count line by line if
/// `by_line`, and otherwise across the lines.
struct find_cell {
  lines_ref values;
  std::size_t inner;  ///< The cells that count before the other index moves.
  bool by_line;
  bool missing;

  [[nodiscard]] CROSSFOOT_INLINE std::size_t cell(std::size_t index) const noexcept {
    std::size_t const slow = index / inner, fast = index % inner;
    return values.start(by_line ? slow : fast) + (by_line ? fast : slow) * values.step;
  }

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t index) const noexcept {
    std::size_t const at = cell(index);
    input_ref const& cells = values.cells;
    bool const found = missing ? values.is_missing(at, true)
                               : cells.validity[at] && !cells.range.holds(cells.coefficient(at));
    return found ? errc::invalid_value : errc::none;
  }
};

/// Writes each line's sum of products over its sum of weights.
struct finish_weighted {
  digit_table products;
  digit_table weights;
  scaling unit;  ///< That of the products over that of the weights.
  ratio_output result;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t line) const noexcept {
    constexpr int words = float_product::sum_limbs;
    natural<words + ratio_output::spare_limbs> top, bottom;
    total_value<words> total;
    weights.read(line, total);
    if (total.kind != special::none) return result.store(line, special::undefined);
    bottom.assign(total);
    bool const negative = total.negative;
    int const position = total.position;
    products.read(line, total);
    if (bottom.size == 0 && total.kind != special::undefined) return result.out.store_null(line);
    if (total.kind != special::none)
      return result.store(line, negate_if(float_term{{}, 0, total.kind}, negative).kind);
    top.assign(total);
    return result.store<false>(line, top, bottom, unit.times(2, total.position - position),
                               negative != total.negative);
  }
};

/// Integer keys, counted from `lowest` modulo 2^64.
struct offset_keys {
  input_ref keys;
  std::uint64_t lowest;

  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t operator[](std::size_t row) const noexcept {
    return static_cast<std::uint64_t>(keys.coefficient(row)) - lowest;
  }
};

/// Leaves the complement of the lowest key and the highest, so that both start at zero and only
/// rise.
struct find_key_range {
  static constexpr std::size_t rows_each = 16;

  offset_keys keys;
  std::size_t rows;
  std::uint64_t* range;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    std::uint64_t complement = 0, highest = 0;
    for (std::size_t i = 0; i < rows_each; ++i) {
      std::uint64_t const key = keys[lesser(index * rows_each + i, rows - 1)];
      complement = greater(complement, ~key);
      highest = greater(highest, key);
    }
    raise_to(range, complement);
    raise_to(range + 1, highest);
  }
};

/// Prepares to sort the rows by their ids.
struct write_sort_pairs {
  offset_keys ids;
  std::uint64_t* keys;
  std::uint32_t* rows;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    keys[row] = ids[row];
    rows[row] = static_cast<std::uint32_t>(row);
  }
};

/// Writes the end of each id's stretch of the sorted `order`.
struct mark_group_ends {
  offset_keys ids;
  std::uint32_t const* order;
  std::size_t rows;
  std::uint32_t* ends;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t place) const noexcept {
    std::uint64_t const id = ids[order[place]];
    if (place + 1 == rows || ids[order[place + 1]] != id)
      ends[id] = static_cast<std::uint32_t>(place + 1);
  }
};

/// Writes the sums of the groups that had several chunks.
struct finish_split_groups {
  digit_table table;
  std::uint32_t const* groups;
  std::size_t lines;
  output_ref out;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t slot) const noexcept {
    total_value<line_sums::words> total;
    table.read(slot, total);
    return out.store_total(groups[slot / lines] * lines + slot % lines, total, ieee<double>::unit);
  }
};

}  // namespace crossfoot::detail
