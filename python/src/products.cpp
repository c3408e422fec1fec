// Matrix products and matrices of covariances. On the host, NumPy's BLAS multiplies the remainders.
#include "product/products.hpp"

#include "binding.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include <cstring>

namespace crossfoot::python {
namespace {

using detail::partial_pairs;

nb::object numpy_view(double const* cells, std::size_t rows, std::size_t columns) {
  nb::ndarray<nb::numpy, double> view{const_cast<double*>(cells), {rows, columns}};
  return view.cast(nb::rv_policy::reference);
}

/// Ctrl-C takes effect after each of its calls.
detail::blas blas_for(executor const& on) {
  if (!detail::backend_of(on)->is_host()) return {};
  return {false, [](detail::blas_call const& call) {
            nb::gil_scoped_acquire const python;
            call.for_each_plane<double, double>([&](double const* a, double const* b, double* c) {
              nb::module_::import_("numpy").attr("matmul")(
                  numpy_view(a, call.rows, call.depth),
                  numpy_view(b, call.columns, call.depth).attr("T"),
                  numpy_view(c, call.rows, call.columns));
              if (PyErr_CheckSignals() != 0) throw nb::python_error{};
            });
          }};
}

chunked multiply(matrix const& a, matrix const& b, type result, missing policy) {
  return {a.on, detail::multiply_matrices(a.on, blas_for(a.on), a.view, b.view, result, policy)};
}

chunked pair_columns(matrix const& x, matrix const* y, std::optional<int> ddof, type result,
                     rounding mode, missing policy) {
  auto const other = y != nullptr ? std::optional{y->view} : std::nullopt;
  return {x.on,
          detail::pair_columns(x.on, blas_for(x.on), x.view, other, ddof, {result, mode, policy})};
}

// Dask moves these between workers as pickles. They are never stored.

nb::tuple pickle_pairs(partial_pairs const& self) {
  return nb::make_tuple(self.variables, self.correlation, self.first_digit,
                        nb::bytes{self.lanes.data(), self.lanes.size() * sizeof self.lanes[0]});
}

void unpickle_pairs(partial_pairs& self, nb::tuple const& state) {
  auto const bytes = nb::cast<nb::bytes>(state[3]);
  std::vector<std::int64_t> lanes(bytes.size() / sizeof(std::int64_t));
  std::memcpy(lanes.data(), bytes.data(), lanes.size() * sizeof lanes[0]);
  new (&self) partial_pairs{nb::cast<std::size_t>(state[0]), nb::cast<bool>(state[1]),
                            nb::cast<int>(state[2]), std::move(lanes)};
}

}  // namespace

void bind_products(nb::module_& module) {
  module.def("matmul", multiply, without_gil{});
  module.def("pair_columns", pair_columns, "x"_a, "y"_a.none(), "ddof"_a.none(), "result"_a,
             "rounding"_a, "policy"_a, without_gil{});
  nb::class_<partial_pairs>(module, "PartialPairs")
      .def_static(
          "of",
          [](matrix const& x, bool correlation, missing policy) {
            return partial_pairs::of(x.on, blas_for(x.on), x.view, correlation, policy);
          },
          without_gil{})
      .def("merged", &partial_pairs::merged, without_gil{})
      .def(
          "finish",
          [](partial_pairs const& self, executor const& on, type input, int ddof, type result,
             rounding mode) {
            return chunked{on, self.finish(on, input, ddof, {result, mode})};
          },
          without_gil{})
      .def("__getstate__", pickle_pairs)
      .def("__setstate__", unpickle_pairs);
}

}  // namespace crossfoot::python
