// Conversions between floats on the device. Unlike casts, they keep subnormals under fast math.
#pragma once

namespace crossfoot::detail {

__device__ __forceinline__ double as_double(double x) noexcept { return x; }

__device__ __forceinline__ double as_double(float x) noexcept {
  double result;
  asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(x));
  return result;
}

/// Ties go to even.
__device__ __forceinline__ float nearest_float(double x) noexcept {
  float result;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(x));
  return result;
}

}  // namespace crossfoot::detail
