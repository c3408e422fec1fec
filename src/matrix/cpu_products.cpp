// Sums of products and of squares of floats along lines, on host threads.
#include "core/host_hints.hpp"
#include "matrix/jobs.hpp"
#include "reduce/cpu_bins.hpp"
#include "runtime/cpu_backend.hpp"

#include <cstdlib>
#include <cstring>

namespace crossfoot::detail {
namespace {

static_assert(task_list::max_rows <= product_bins::max_terms);

/// Lines that lie side by side are walked together, a cache line of doubles at a time.
constexpr std::size_t most_lines = 8;

/// Some lines of one factor, from which blocks of cells are read.
class factor_lines {
 public:
  factor_lines(lines_ref const& values, std::size_t first_line, std::size_t lines) noexcept
      : values_{values}, lines_{lines} {
    for (std::size_t i = 0; i < lines; ++i) starts_[i] = values.start(first_line + i);
  }

  [[nodiscard]] input_ref const& cells() const noexcept { return values_.cells; }
  [[nodiscard]] std::size_t cell(std::size_t line, std::size_t row) const noexcept {
    return starts_[line] + row * values_.step;
  }

  /// Makes a block of each line contiguous, if it is not. A null becomes zero.
  void load(std::size_t first, std::size_t rows) noexcept {
    first_ = first;
    if (is_in_place()) return;
    cells().width == 8 ? gather<std::uint64_t>(rows) : gather<std::uint32_t>(rows);
  }

  [[nodiscard]] void const* block(std::size_t line) const noexcept {
    return is_in_place() ? address_of(cells(), cell(line, first_)) : copies_[line];
  }

 private:
  [[nodiscard]] bool is_in_place() const noexcept {
    return values_.step == 1 && !cells().validity.has_nulls();
  }

  template <class Bits>
  void gather(std::size_t rows) noexcept {
    constexpr std::size_t ahead = 24;
    input_ref const from = cells();
    for (std::size_t row = 0; row < rows; ++row) {
      prefetch_far(from.data, cell(lines_ - 1, first_ + row + ahead) * sizeof(Bits));
      for (std::size_t i = 0; i < lines_; ++i) {
        std::size_t const at = cell(i, first_ + row);
        Bits const bits = from.validity[at] ? load_row<Bits>(from.data, at) : 0;
        std::memcpy(copies_[i] + row * sizeof bits, &bits, sizeof bits);
      }
    }
  }

  lines_ref values_;
  std::size_t lines_;
  std::size_t first_ = 0;
  std::size_t starts_[most_lines];
  alignas(64) char copies_[most_lines][product_bins::block_rows * sizeof(double)];
};

void multiply_chunk(line_terms const& pass, line_task const& task, std::size_t lines,
                    product_bins* bins) {
  factor_lines a{pass.a, task.line, lines};
  factor_lines second{pass.kind == line_term::square ? pass.a : pass.b, task.line, lines};
  factor_lines const& b = pass.kind == line_term::square ? a : second;
  input_ref const x = a.cells(), y = b.cells();
  std::size_t const end = task.first + task.rows;
  for (std::size_t first = task.first; first < end; first += product_bins::block_rows) {
    std::size_t const rows = lesser(product_bins::block_rows, end - first);
    bool const in_blocks = x.width == y.width && rows >= product_bins::min_block_rows;
    if (in_blocks) a.load(first, rows);
    if (in_blocks && &b != &a) second.load(first, rows);
    for (std::size_t i = 0; i < lines; ++i) {
      if (in_blocks && bins[i].add_block(a.block(i), b.block(i), rows, x.width)) continue;
      for (std::size_t row = first; row < first + rows; ++row) {
        std::size_t const cell = a.cell(i, row), other = b.cell(i, row);
        if (!x.validity[cell] || !y.validity[other] || bins[i].add(x, cell, y, other)) continue;
        if (pass.skip_nan && (x.is_nan(cell) || y.is_nan(other))) continue;
        special const kind = special_product(x.term<true>(cell), y.term<true>(other));
        pass.table.meet(task.target + i, only(kind));
      }
    }
  }
  for (std::size_t i = 0; i < lines; ++i) {
    bins[i].drain([&](wide<2> const& total, int position) {
      pass.table.add(task.target + i, total, position);
    });
  }
}

}  // namespace

void multiply_float_lines(cpu_backend& on, line_terms const& pass) {
  task_list const& tasks = pass.tasks;
  std::size_t const together = std::abs(pass.a.stride) < std::abs(pass.a.step) ? most_lines : 1;
  std::size_t const groups = divide_up(tasks.lines, together);
  std::size_t const grain = divide_up(tune::thread_rows, together * tasks.chunk_rows + 1);
  on.for_parts({0, tasks.chunks * groups}, grain, [&](row_range part) {
    product_bins bins[most_lines];
    for (std::size_t index = part.first; index < part.last; ++index) {
      std::size_t const line = index % groups * together;
      multiply_chunk(pass, tasks.at(index / groups, line), lesser(together, tasks.lines - line),
                     bins);
    }
  });
}

}  // namespace crossfoot::detail
