#include "product/blas.hpp"

#include "core/types.hpp"

#include <dlfcn.h>

namespace crossfoot::detail {

void* load_function(std::string const& library, char const* name, char const* advice) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr)
    throw_bad_argument("a matrix product needs a BLAS", dlerror() + std::string{"; "} + advice);
  return function;
}

blas blas_of(cpu_backend&) {
  // Fortran passes everything by address, and then the length of each string.
  using dgemm_type = void(char const*, char const*, int const*, int const*, int const*,
                          double const*, void const*, int const*, void const*, int const*,
                          double const*, void*, int const*, std::size_t, std::size_t);
  static auto* const dgemm = reinterpret_cast<dgemm_type*>(load_function(
      "libblas.so.3", "dgemm_", "install one, such as libopenblas0-openmp on Debian or Ubuntu"));
  return {false, [](blas_call const& call) {
            // Fortran's matrices are the transposes of ours.
            int const m = static_cast<int>(call.columns), n = static_cast<int>(call.rows);
            int const k = static_cast<int>(call.depth);
            double const one = 1, zero = 0;
            call.for_each_plane<double, double>([&](double const* a, double const* b, double* c) {
              dgemm("T", "N", &m, &n, &k, &one, b, &k, a, &k, &zero, c, &m, 1, 1);
            });
          }};
}

}  // namespace crossfoot::detail
