// What lets one source serve the host compiler and nvcc.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define CROSSFOOT_HOST_DEVICE __host__ __device__
#else
#define CROSSFOOT_HOST_DEVICE
#endif

// For small steps whose callers rely on constants folding and on limbs staying in registers.
#define CROSSFOOT_INLINE CROSSFOOT_HOST_DEVICE inline __attribute__((always_inline))

#if defined(__CUDA_ARCH__)
#define CROSSFOOT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__) || !defined(__OPTIMIZE__)
#define CROSSFOOT_UNROLL
#else
#define CROSSFOOT_UNROLL _Pragma("GCC unroll 8")
#endif

namespace crossfoot {

/// The coefficient of `decimal`.
using int128 = __int128_t;

namespace detail {

using uint128 = __uint128_t;

// Kernels may not call the standard's versions of these without a compiler flag.
template <class T>
CROSSFOOT_INLINE constexpr T lesser(T a, T b) noexcept {
  return b < a ? b : a;
}

template <class T>
CROSSFOOT_INLINE constexpr T greater(T a, T b) noexcept {
  return a < b ? b : a;
}

/// 64 for zero.
CROSSFOOT_INLINE constexpr int leading_zeros(std::uint64_t x) noexcept {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) return __clzll(static_cast<long long>(x));
  int zeros = 64;
  for (; x != 0; x >>= 1) --zeros;
  return zeros;
#else
  return x == 0 ? 64 : __builtin_clzll(x);
#endif
}

/// -1 for zero.
CROSSFOOT_INLINE int trailing_zeros(std::uint64_t x) noexcept {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(x)) - 1;
#else
  return __builtin_ffsll(static_cast<long long>(x)) - 1;
#endif
}

template <class T>
CROSSFOOT_INLINE constexpr T divide_up(T count, T size) noexcept {
  return (count + size - 1) / size;
}

}  // namespace detail
}  // namespace crossfoot
