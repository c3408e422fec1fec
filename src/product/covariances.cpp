// Matrices of covariances and correlations. The tiles give Σ x y, and a pass down each column gives
// the other sums.
#include "product/pair_jobs.hpp"
#include "product/products.hpp"
#include "product/tiles.hpp"
#include "product/variables.hpp"

namespace crossfoot {
namespace detail {
namespace {

template <bool Correlation>
std::optional<job_failure> finish_all_pairs(backend& on, blas const& library, variable_set& x,
                                            variable_set& y, pair_matrix_output const& out) {
  tile_finisher finish{on};
  for_each_tile(on, library, x.operand(), y.operand(), [&](tile_ref const& tile) {
    finish(pair_cells<Correlation>{
        {tile, x.moments(), y.moments()}, out, x.estimates(out), y.estimates(out)});
  });
  return finish.failure();
}

line_source columns_of(backend& on, char const* name, matrix_view const& values, missing policy) {
  require_product_size(name, values.rows(), values.columns());
  return {on, name, {values}, policy};
}

}  // namespace

variable_set::variable_set(backend& on, char const* name, matrix_view const& values, missing policy,
                           bool correlation)
    : on_{on},
      correlation_{correlation},
      source_{columns_of(on, name, values, policy)},
      operand_{on, source_, policy, true},
      moments_{on.make<variable_moments>(values.columns())} {
  bool const floating = is_float(values.type()), skip_nan = policy == missing::skip;
  std::size_t const batch = lines_per_batch(on, source_.lines());
  for (std::size_t first = 0; first < source_.lines(); first += batch) {
    lines_ref const lines = source_.from(first);
    task_list const tasks = source_.tasks(std::min(batch, source_.lines() - first), false);
    auto const counts = on.make_filled<std::uint64_t>(tasks.lines);
    sum_table sums{on, tasks.lines, floating};
    run_sums(on, {lines, tasks, skip_nan, {}, sums.shared(), counts.get()}, values.type());
    std::optional<sum_table> squares;
    if (correlation) {
      squares.emplace(on, tasks.lines, floating, 2);
      run_terms(on, {lines, {}, tasks, line_term::square, skip_nan, squares->shared()});
    }
    on.run(read_moments{counts.get(), sums.finished(),
                        squares ? squares->finished() : digit_table{}, moments_.get() + first},
           tasks.lines);
  }
}

variable_estimate const* variable_set::estimates(pair_output const& out) {
  if (!estimates_) {
    estimates_ = on_.make<variable_estimate>(source_.lines());
    on_.run(estimate_variables{operand_.ref(), moments(), out, correlation_, estimates_.get()},
            source_.lines());
  }
  return estimates_.get();
}

column pair_columns(executor const& on, blas const& library, matrix_view const& x,
                    std::optional<matrix_view> const& y, std::optional<int> ddof,
                    paired_options const& options) {
  backend& worker = *backend_of(on);
  char const* const operation = ddof ? "cov" : "corr";
  matrix_view const& other = y ? *y : x;
  require_ddof(ddof.value_or(0));
  type const result = paired_result(operation, x.type(), other.type(), options);
  require_pairable(operation, x.type(), other.type());
  if (x.rows() != other.rows()) {
    throw_bad_argument(operation, "the matrices have " + std::to_string(x.rows()) + " and " +
                                      std::to_string(other.rows()) + " rows");
  }
  require_product_size(operation, x.columns(), other.columns());
  variable_set left{worker, operation, x, options.policy, !ddof};
  std::optional<variable_set> second;
  if (y) {
    second.emplace(worker, ddof ? "cov: the second matrix" : "corr: the second matrix", *y,
                   options.policy, !ddof);
  }
  variable_set& right = y ? *second : left;

  column made = column_access::make(worker, x.columns() * other.columns(), result, true);
  ratio_output const ratio{column_access::output(made), result, options.mode};
  pair_matrix_output const out{
      {ratio, x.type(), other.type(), ddof.value_or(0)}, other.columns(), !y};
  auto const failure = ddof ? finish_all_pairs<false>(worker, library, left, right, out)
                            : finish_all_pairs<true>(worker, library, left, right, out);
  if (failure) {
    throw_for_cell(operation, ddof ? "the covariance" : "the correlation", *failure,
                   other.columns(), result);
  }
  worker.wait();
  return made;
}

}  // namespace detail

column cov(executor const& on, matrix_view const& x, int ddof, paired_options const& options) {
  return detail::pair_columns(on, {}, x, {}, ddof, options);
}

column cov(executor const& on, matrix_view const& x, matrix_view const& y, int ddof,
           paired_options const& options) {
  return detail::pair_columns(on, {}, x, y, ddof, options);
}

column corr(executor const& on, matrix_view const& x, paired_options const& options) {
  return detail::pair_columns(on, {}, x, {}, {}, options);
}

column corr(executor const& on, matrix_view const& x, matrix_view const& y,
            paired_options const& options) {
  return detail::pair_columns(on, {}, x, y, {}, options);
}

}  // namespace crossfoot
