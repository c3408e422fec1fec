// Hints to the compiler of a job's device code. None changes a result.
#pragma once

#include <crossfoot/number/config.hpp>

namespace crossfoot::detail {

/// Moves a 64-bit index or a pointer on. In an unrolled loop, nvcc would otherwise multiply out
/// each offset, or keep registers for all of them.
template <class Place, class Step>
CROSSFOOT_INLINE void step_on(Place& place, Step step) noexcept {
  place += step;
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(place));
#endif
}

}  // namespace crossfoot::detail
