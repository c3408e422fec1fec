// Matrix products. A few vectors are multiplied value by value, and all else goes through tiles.
#include "matrix/central.hpp"
#include "product/finish_jobs.hpp"
#include "product/products.hpp"
#include "product/tiles.hpp"
#include "statistic/requests.hpp"

namespace crossfoot {
namespace detail {
namespace {

/// Multiplies the lines of `many` by each line of `few`, which is the right matrix if `by_columns`.
std::optional<job_failure> multiply_vectors(backend& on, line_source const& many,
                                            line_source const& few, bool by_columns, missing policy,
                                            output_ref const& out) {
  std::size_t const batch = lines_per_batch(on, many.lines());
  std::size_t const stride = by_columns ? few.lines() : 1;
  sum_table products{on, batch, out.floating, 2};
  std::optional<job_failure> first_failure;
  for (std::size_t vector = 0; vector < few.lines(); ++vector) {
    lines_ref repeated = few.from(0);
    repeated.origin = repeated.start(vector);
    repeated.stride = 0;
    repeated.width = many.lines();
    for (std::size_t first = 0; first < many.lines(); first += batch) {
      task_list const tasks = many.tasks(std::min(batch, many.lines() - first), false);
      products.clear();
      run_terms(on, {many.from(first), repeated, tasks, line_term::product, policy == missing::skip,
                     products.shared()});
      std::size_t const start = first * stride + vector * (by_columns ? 1 : many.lines());
      auto const failure =
          on.run(finish_line_products{products.finished(), out.from(start), stride}, tasks.lines);
      if (failure && (!first_failure || start + failure->index * stride < first_failure->index))
        first_failure = {start + failure->index * stride, failure->code};
    }
  }
  return first_failure;
}

}  // namespace

column multiply_matrices(executor const& on, blas const& library, matrix_view const& a,
                         matrix_view const& b, std::optional<type> asked, missing policy) {
  backend& worker = *backend_of(on);
  if (a.columns() != b.rows()) {
    throw_bad_argument("matmul", "the left matrix has " + std::to_string(a.columns()) +
                                     " columns, and the right one " + std::to_string(b.rows()) +
                                     " rows");
  }
  require_product_size("matmul", a.rows(), a.columns());
  require_product_size("matmul", b.rows(), b.columns());
  require_product_size("matmul", a.rows(), b.columns());
  require_pairable("matmul", a.type(), b.type());
  type const inputs[] = {a.type(), b.type()};
  type const result = result_type("matmul", {{statistic_id::dot, asked}, 0, 1}, inputs);
  line_source const left{worker, "matmul: the left matrix", matrix_stack::along("matmul", a, 1),
                         policy};
  line_source const right{worker, "matmul: the right matrix", matrix_stack::along("matmul", b, 0),
                          policy};
  column made = column_access::make(worker, a.rows() * b.columns(), result);
  output_ref const out = column_access::output(made);

  std::optional<job_failure> failure;
  if (std::min(a.rows(), b.columns()) <= tune::vector_products && worker.tuned.tile_bytes == 0) {
    left.require_valid();
    right.require_valid();
    bool const by_columns = b.columns() <= a.rows();
    failure = multiply_vectors(worker, by_columns ? left : right, by_columns ? right : left,
                               by_columns, policy, out);
  } else {
    product_operand rows{worker, left, policy, false}, columns{worker, right, policy, false};
    tile_finisher finish{worker};
    for_each_tile(worker, library, rows, columns, [&](tile_ref const& tile) {
      finish(product_cells{tile, out});
    });
    failure = finish.failure();
  }
  if (failure) throw_for_cell("matmul", "the product", *failure, b.columns(), result);
  worker.wait();
  return made;
}

}  // namespace detail

column matmul(executor const& on, matrix_view const& a, matrix_view const& b,
              std::optional<type> result, missing policy) {
  return detail::multiply_matrices(on, {}, a, b, result, policy);
}

}  // namespace crossfoot
