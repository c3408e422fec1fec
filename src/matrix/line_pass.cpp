#include "matrix/line_pass.hpp"

#include "core/missing.hpp"

#include <algorithm>

namespace crossfoot::detail {
namespace {

/// Runs a job for each thread of its tasks, on as many host threads as their cells are worth.
template <class Job>
std::optional<job_failure> run_tasks(backend& on, Job const& job) {
  if (!on.is_host()) return on.run(job, job.tasks.threads());
  auto const run_part = [&](row_range part) -> std::optional<job_failure> {
    for (std::size_t index = part.first; index < part.last; ++index) {
      if (errc const code = job(index); code != errc::none) return job_failure{index, code};
    }
    return {};
  };
  std::size_t const grain = divide_up(tune::thread_rows, job.tasks.chunk_rows + 1);
  for (auto const& failure : on.map_parts({0, job.tasks.threads()}, grain, run_part)) {
    if (failure) return failure;
  }
  return {};
}

}  // namespace

matrix_stack matrix_stack::along(char const* operation, matrix_view const& values, int axis) {
  if (axis != 0 && axis != 1)
    throw_bad_argument(operation, "the axis of a matrix is 0 or 1, not " + std::to_string(axis));
  return {.first = axis == 0 ? values : values.transposed(), .transposed = axis == 1};
}

line_source::line_source(backend& on, char const* operation, matrix_stack const& values,
                         missing policy)
    : on_{on},
      operation_{operation},
      cells_{on, values.first.cells()},
      ref_{input_ref{cells_.view},       values.first.origin(), values.first.row_stride(),
           values.first.column_stride(), values.layer_stride,   values.first.columns()},
      length_{values.first.rows()},
      layers_{values.layers},
      transposed_{values.transposed} {
  require_summable(operation, values.first.type());
  if (uint128{layers_} * ref_.width >> 56 != 0)
    throw_bad_argument(operation, "there would be 2^56 results or more");
  if (policy == missing::raise) require_no_cell(true);
}

void line_source::require_no_cell(bool missing) const {
  type const of = cells_.view.type();
  if (missing ? !is_float(of) && !ref_.cells.validity.has_nulls() : !is_fixed_point(of)) return;
  find_cell const job{ref_, transposed_ ? length_ : lines(), transposed_, missing};
  auto const found = on_.run(job, lines() * length_);
  if (!found) return;
  std::size_t const row = found->index / job.inner;
  std::string const place =
      "row " + std::to_string(row) + ", column " + std::to_string(found->index % job.inner);
  if (missing) {
    bool const null = fetch_row(on_, cells_.view, job.cell(found->index)).is_null();
    throw_missing(operation_, place, null, row);
  }
  throw error{errc::invalid_value,
              std::string{operation_} + ": " + place + " is not a valid " + to_string(of) +
                  ": it is the invalid value, or has too many digits",
              row};
}

void line_source::throw_for_line(std::string const& subject, job_failure failure,
                                 type result) const {
  std::string const line =
      (transposed_ ? " of row " : " of column ") + std::to_string(failure.index);
  throw_result_error(operation_, subject + line, failure.code, result, failure.index);
}

line_source::chunk_limits line_source::limits(std::size_t lines, std::size_t length,
                                              bool gathered) const {
  std::size_t const forced = on_.tuned.line_rows;
  if (on_.is_host()) {
    std::size_t const rows = forced != 0 ? forced : tune::host_chunk_rows;
    return {rows, rows, 0};
  }
  // More lanes for a task while they read neighbouring cells, or the device has idle threads.
  bool const is_close = !gathered && std::abs(ref_.step) < std::abs(ref_.stride);
  std::size_t const cells = lines * length_, width = cells_.view.type().size();
  int bits = 0;
  for (; bits < 5 && length >> bits > tune::lane_rows; ++bits) {
    std::size_t const adjacent_bytes = (is_close ? 1 : ref_.width) * width << bits;
    std::size_t const threads = cells / std::min(length, tune::gpu_chunk_rows) << bits;
    if (adjacent_bytes >= tune::lane_bytes && threads >= tune::line_threads) break;
  }
  if (on_.tuned.line_lanes != 0) bits = std::countr_zero(on_.tuned.line_lanes);
  std::size_t const rows = forced != 0 ? forced : tune::gpu_chunk_rows << bits;
  return {std::min(rows, task_list::max_rows), std::min(2 * rows, task_list::max_rows), bits};
}

task_list line_source::tasks(std::size_t lines, bool can_be_whole) const {
  chunk_limits const limit = limits(lines, length_, false);
  bool const is_short = length_ <= limit.whole_rows;
  return {.lines = lines,
          .length = length_,
          .chunk_rows = is_short ? length_ : limit.rows,
          .chunks = is_short ? 1 : divide_up(length_, limit.rows),
          .whole = is_short && can_be_whole,
          .lane_bits = limit.lane_bits};
}

sum_table::sum_table(backend& on, std::size_t slots, bool floating, int factors)
    : on_{on}, floating_{floating} {
  int const words = factors == 1 ? (floating ? float_term::sum_limbs : fixed_term::sum_limbs)
                                 : (floating ? float_product::sum_limbs : fixed_product::sum_limbs);
  // A stride of a power of two would put all words of a sum in one set of a cache.
  std::size_t const stride = slots + 8;
  // The digits, then the special values, then the reach.
  memory_ = on.make_filled<std::uint64_t>((words + 1) * stride + 1);
  std::uint64_t* const specials = memory_.get() + words * stride;
  shared_ = {{memory_.get(), specials, stride, {0, words}},
             reinterpret_cast<std::uint32_t*>(specials + stride)};
}

digit_table const& sum_table::finished() {
  finished_ = shared_.digits;
  if (!floating_ || (!on_.is_host() && finished_.stride < tune::narrowed_slots)) return finished_;
  std::uint32_t reach[2] = {};
  on_.copy_out(reach, shared_.reach, sizeof reach);
  int const first = reach[1] == 0 ? 0 : static_cast<int>(~reach[0]);
  finished_.words += first * finished_.stride;
  finished_.window = {first, std::clamp<int>(reach[1], 1, finished_.window.count) - first};
  return finished_;
}

void sum_table::clear() {
  if (finished_.words == nullptr) return;
  on_.fill(finished_.words, 0, finished_.window.count * finished_.stride * sizeof(std::uint64_t));
  on_.fill(finished_.specials, 0, (finished_.stride + 1) * sizeof(std::uint64_t));
}

std::size_t lines_per_batch(backend const& on, std::size_t lines) noexcept {
  std::size_t const usual = on.is_host() ? tune::host_batch_lines : tune::gpu_batch_lines;
  return std::min(lines, on.tuned.batch_rows != 0 ? on.tuned.batch_rows : usual);
}

std::optional<job_failure> run_sums(backend& on, line_sums pass, type of) {
  auto const failure = is_float(of) ? nullptr : on.make_filled<std::uint64_t>(1);
  pass.failure = failure.get();
  on.dispatch([&](auto& worker) { sum_lines(worker, pass, of); });
  return job_failure::unpack(failure ? on.fetch(failure.get()) : 0);
}

std::optional<job_failure> run_terms(backend& on, line_terms const& pass) {
  if (pass.a.cells.floating && (pass.kind == line_term::square ||
                                (pass.kind == line_term::product && pass.b.cells.floating))) {
    on.dispatch([&](auto& worker) { multiply_float_lines(worker, pass); });
    return {};
  }
  bool const floating = pass.a.cells.floating || pass.b.cells.floating;
  return floating ? run_tasks(on, add_line_terms<true>{pass})
                  : run_tasks(on, add_line_terms<false>{pass});
}

std::optional<job_failure> run_extremes(backend& on, find_line_extremes const& pass) {
  return run_tasks(on, pass);
}

}  // namespace crossfoot::detail
