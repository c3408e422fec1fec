// Weighted means: two passes over the lines, for the products and for the weights, and one
// division.
#include "matrix/line_pass.hpp"

namespace crossfoot {
namespace detail {
namespace {

constexpr char const* weighted_operation = "weighted_mean";

std::string shape_of(matrix_view const& values, bool transposed) {
  return std::to_string(transposed ? values.columns() : values.rows()) + " by " +
         std::to_string(transposed ? values.rows() : values.columns());
}

/// One weight for each row of `values`.
matrix_view repeated_weights(matrix_view const& values, column_view const& weights) {
  if (weights.size() == values.rows()) return {weights, values.rows(), values.columns(), 1, 0};
  throw_bad_argument(weighted_operation, "there are " + std::to_string(weights.size()) +
                                             " weights for " + std::to_string(values.rows()) +
                                             " values");
}

}  // namespace

type paired_result(char const* operation, type a, type b, paired_options const& options) {
  require_summable(operation, a);
  require_summable(operation, b);
  type const result = options.result.value_or(a == b && is_float(a) ? a : type::float64());
  if (!is_integer(result)) return result;
  throw_bad_argument(operation,
                     "the result is a float or a fixed-point type, not " + to_string(result));
}

column weighted_columns(executor const& on, matrix_stack const& values, matrix_view const& weights,
                        paired_options const& options) {
  backend& worker = *backend_of(on);
  type const a = values.first.type(), b = weights.type();
  type const result = paired_result(weighted_operation, a, b, options);
  bool const floating = is_float(a) || is_float(b);
  if (floating && (is_fixed_point(a) || is_fixed_point(b))) {
    throw_type_error(weighted_operation, to_string(a) + " values cannot have " + to_string(b) +
                                             " weights; convert one of them");
  }
  if (weights.rows() != values.first.rows() || weights.columns() != values.first.columns()) {
    throw_bad_argument(weighted_operation,
                       "the values are " + shape_of(values.first, values.transposed) +
                           ", and the weights " + shape_of(weights, values.transposed));
  }
  line_source const source{worker, weighted_operation, values, options.policy};
  line_source const factors{worker,
                            "weighted_mean: the weights",
                            {weights, values.layers, 0, values.transposed},
                            options.policy};
  column made = column_access::make(worker, source.lines(), result, true);

  std::size_t const batch = lines_per_batch(worker, source.lines());
  sum_table products{worker, batch, floating, 2};
  sum_table totals{worker, batch, floating};
  scaling const unit =
      floating ? scaling{ieee<double>::unit, 0} : scaling{}.times(radix_of(a), -a.scale());
  for (std::size_t first = 0; first < source.lines(); first += batch) {
    task_list const tasks = source.tasks(std::min(batch, source.lines() - first), false);
    auto const add = [&](line_term kind, sum_table& table) {
      table.clear();
      if (run_terms(worker, {source.from(first), factors.from(first), tasks, kind,
                             options.policy == missing::skip, table.shared()})) {
        source.require_valid();
        factors.require_valid();
      }
      return table.finished();
    };
    finish_weighted const finish{add(line_term::product, products),
                                 add(line_term::weight, totals),
                                 unit,
                                 {column_access::output(made).from(first), result, options.mode}};
    if (auto const failure = worker.run(finish, tasks.lines))
      source.throw_for_line("the mean", {first + failure->index, failure->code}, result);
  }
  return made;
}

}  // namespace detail

scalar weighted_mean(executor const& on, column_view const& values, column_view const& weights,
                     paired_options const& options) {
  return weighted_mean(on, matrix_view{values, values.size(), 1}, 0, weights, options).at(0);
}

column weighted_mean(executor const& on, matrix_view const& values, int axis,
                     column_view const& weights, paired_options const& options) {
  auto const lines = detail::matrix_stack::along(detail::weighted_operation, values, axis);
  return weighted_columns(on, lines, detail::repeated_weights(lines.first, weights), options);
}

column weighted_mean(executor const& on, matrix_view const& values, int axis,
                     matrix_view const& weights, paired_options const& options) {
  auto const lines = detail::matrix_stack::along(detail::weighted_operation, values, axis);
  return weighted_columns(on, lines, axis == 0 ? weights : weights.transposed(), options);
}

}  // namespace crossfoot
