// Statistics along an axis. Short lines are summed and rounded in one step. Otherwise a pass fills
// a table for each measure, and the statistic's own step finishes them, batch after batch of lines.
#include <crossfoot/algorithm/segments.hpp>

#include "group/segments.hpp"
#include "matrix/line_pass.hpp"
#include "statistic/requests.hpp"

#include <algorithm>

namespace crossfoot {
namespace detail {
namespace {

/// The measures of one statistic, for a batch of lines.
class line_measures {
 public:
  line_measures(backend& on, line_source const& source, type of, statistic_info const& info,
                std::size_t slots, bool skip_nan)
      : on_{on}, source_{source}, of_{of}, kinds_{info.state}, slots_{slots}, skip_nan_{skip_nan} {
    if (!measure{kinds_[0], 0}.is_extreme()) sums_.emplace(on, slots, is_float(of));
    if (needs(measure_kind::product)) squares_.emplace(on, slots, is_float(of), 2);
  }

  /// A table for each of `statistic_info::state`. They last until the next call.
  std::vector<digit_table> take(std::size_t first_line, task_list const& tasks) {
    lines_ref const values = source_.from(first_line);
    if (!sums_) return {find_extremes(values, tasks)};
    sums_->clear();
    if (squares_) squares_->clear();
    if (needs(measure_kind::count)) words_ = on_.make_filled<std::uint64_t>(slots_);
    if (needs(measure_kind::abs_sum)) {
      add_terms(values, tasks, line_term::absolute, *sums_);
    } else {
      check(run_sums(on_, {values, tasks, skip_nan_, {}, sums_->shared(), words_.get()}, of_));
    }
    if (squares_) add_terms(values, tasks, line_term::square, *squares_);

    digit_table const sums = sums_->finished();
    std::vector<digit_table> state;
    for (measure_kind const kind : kinds_) {
      state.push_back(kind == measure_kind::count ? digit_table{words_.get(), nullptr, 1, {0, 1}}
                      : kind == measure_kind::product ? squares_->finished()
                                                      : sums);
    }
    return state;
  }

 private:
  [[nodiscard]] bool needs(measure_kind kind) const {
    return std::ranges::count(kinds_, kind) != 0;
  }

  void check(std::optional<job_failure> const& failure) const {
    if (failure) source_.require_valid();
  }

  void add_terms(lines_ref const& values, task_list const& tasks, line_term kind,
                 sum_table const& table) const {
    check(run_terms(on_, {values, {}, tasks, kind, skip_nan_, table.shared()}));
  }

  digit_table find_extremes(lines_ref const& values, task_list const& tasks) {
    words_ = on_.make_filled<std::uint64_t>(extreme_table::word_count * slots_);
    digit_table const table{words_.get(), nullptr, slots_, {0, extreme_table::word_count}};
    find_line_extremes const find{values, tasks, extreme_order_of(of_, kinds_[0]), skip_nan_,
                                  words_.get() + 2 * slots_};
    check(run_extremes(on_, find));
    on_.run(read_line_extremes{find, {table}}, tasks.lines);
    return table;
  }

  backend& on_;
  line_source const& source_;
  type of_;
  std::vector<measure_kind> const& kinds_;
  std::size_t slots_;
  bool skip_nan_;
  std::optional<sum_table> sums_, squares_;
  buffer_of<std::uint64_t> words_;  ///< The counts, or the extremes.
};

/// `row_sums` and `column_sums`, which stream host data to a GPU, and name an invalid value by its
/// row in `cells`.
column sum_packed(executor const& on, char const* operation, column_view const& cells,
                  std::size_t rows, std::size_t columns, int axis, std::optional<type> result) {
  if (uint128{rows} * columns != cells.size()) {
    throw_bad_argument(operation, std::to_string(cells.size()) + " values are not " +
                                      std::to_string(rows) + " rows of " + std::to_string(columns));
  }
  if (!is_resident(*backend_of(on), cells))
    return (axis == 0 ? stream_column_sums : stream_row_sums)(on, cells, rows, columns, result);
  try {
    auto const lines = matrix_stack::along(operation, {cells, rows, columns}, axis);
    return summarize_columns(on, operation, lines, {statistic_id::sum, result}, missing::spread);
  } catch (error const& failure) {
    if (failure.code() == errc::invalid_value)
      require_valid(*backend_of(on), operation, {&cells, 1});
    throw;
  }
}

}  // namespace

column summarize_columns(executor const& on, char const* operation, matrix_stack const& values,
                         statistic const& what, missing policy) {
  backend& worker = *backend_of(on);
  type const of = values.first.type(), result = result_type(operation, {what}, {&of, 1});
  statistic_info const& info = info_of(what.id);
  line_source const source{worker, operation, values, policy};
  bool const nullable = info.result == result_rule::ratio || measure{info.state[0], 0}.is_extreme();
  column made = column_access::make(worker, source.lines(), result, nullable);
  output_ref const out = column_access::output(made);
  bool const skip_nan = policy == missing::skip;
  auto const check = [&](std::optional<job_failure> const& failure, std::size_t first) {
    if (!failure) return;
    source.require_valid();
    source.throw_for_line(std::string{"the "} + info.name, {first + failure->index, failure->code},
                          result);
  };

  if (source.lines() == 0) return made;
  if (task_list const all = source.tasks(source.lines(), what.id == statistic_id::sum); all.whole) {
    check(run_sums(worker, {source.from(0), all, skip_nan, out, {}}, of), 0);
  } else {
    std::size_t const batch = lines_per_batch(worker, source.lines());
    line_measures measures{worker, source, of, info, batch, skip_nan};
    for (std::size_t first = 0; first < source.lines(); first += batch) {
      std::size_t const lines = std::min(batch, source.lines() - first);
      check(info.finish({worker,
                         lines,
                         measures.take(first, source.tasks(lines, false)),
                         ieee<double>::unit,
                         of,
                         result,
                         what.mode,
                         {},
                         out.from(first)}),
            first);
    }
  }
  worker.wait();
  return made;
}

}  // namespace detail

column summarize(executor const& on, matrix_view const& values, int axis, statistic const& what,
                 missing policy) {
  auto const lines = detail::matrix_stack::along("summarize", values, axis);
  return detail::summarize_columns(on, "summarize", lines, what, policy);
}

column sum(executor const& on, matrix_view const& values, int axis, std::optional<type> result,
           missing policy) {
  auto const lines = detail::matrix_stack::along("sum", values, axis);
  return detail::summarize_columns(on, "sum", lines, {stat::sum.id, result}, policy);
}

column row_sums(executor const& on, column_view const& matrix, std::size_t rows,
                std::size_t columns, std::optional<type> result) {
  return detail::sum_packed(on, "row_sums", matrix, rows, columns, 1, result);
}

column column_sums(executor const& on, column_view const& matrix, std::size_t rows,
                   std::size_t columns, std::optional<type> result) {
  return detail::sum_packed(on, "column_sums", matrix, rows, columns, 0, result);
}

}  // namespace crossfoot
