// What Thrust and CUB need to know of the fixed-point type.
#pragma once

#include <crossfoot/number.hpp>

#include <cuda/std/limits>
#include <cuda/std/tuple>

/// CUB's minimum and maximum start from these.
template <class Coefficient, int Radix, int Scale>
class cuda::std::numeric_limits<crossfoot::fixed<Coefficient, Radix, Scale>>
    : public ::std::numeric_limits<crossfoot::fixed<Coefficient, Radix, Scale>> {};

namespace crossfoot {

/// The decomposer that lets CUB's radix sorts take fixed-point keys. The invalid value sorts first.
struct radix_decomposer {
  template <detail::fixed_point T>
  CROSSFOOT_INLINE cuda::std::tuple<typename T::coefficient_type&> operator()(
      T& key) const noexcept {
    static_assert(std::is_standard_layout_v<T>);
    return {reinterpret_cast<typename T::coefficient_type&>(key)};
  }
};

}  // namespace crossfoot
