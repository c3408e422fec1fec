// The library that multiplies remainders. It is loaded on first use, so that a program which
// multiplies no matrices needs it neither to link nor to start.
#pragma once

#include "core/backend.hpp"

namespace crossfoot::detail {

/// For each of `planes` matrices, c[i × columns + j] = Σ a[i × depth + l] × b[j × depth + l]. The
/// planes of `c` follow each other with no gap.
struct blas_call {
  void const* a;
  void const* b;
  void* c;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  std::size_t planes;
  std::size_t a_plane;  ///< The values from one plane to the next.
  std::size_t b_plane;

  /// Calls `multiply(a, b, c)` for each plane.
  template <class Factor, class Sum, class Multiply>
  void for_each_plane(Multiply const& multiply) const {
    for (std::size_t plane = 0; plane < planes; ++plane) {
      multiply(static_cast<Factor const*>(a) + plane * a_plane,
               static_cast<Factor const*>(b) + plane * b_plane,
               static_cast<Sum*>(c) + plane * rows * columns);
    }
  }
};

struct blas {
  bool takes_bytes = false;  ///< `byte_remainders`, and otherwise `double_remainders`.
  /// Works in the order of the back end's calls. If empty, `blas_of` supplies it.
  std::function<void(blas_call const&)> multiply;
};

[[nodiscard]] blas blas_of(cpu_backend& on);
[[nodiscard]] blas blas_of(gpu_backend& on);

/// A function of a shared library, which stays loaded. An error ends with `advice`.
[[nodiscard]] void* load_function(std::string const& library, char const* name, char const* advice);

}  // namespace crossfoot::detail
