// Wide integers across the 32 lanes of a warp, all of which must call.
#pragma once

#include <crossfoot/number/wide.hpp>

namespace crossfoot::detail {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned all_lanes = ~0U;

/// In a one-dimensional block.
__device__ __forceinline__ unsigned lane_index() noexcept { return threadIdx.x % warp_lanes; }
__device__ __forceinline__ unsigned warp_index() noexcept { return threadIdx.x / warp_lanes; }

/// The value of lane `source`, taken modulo 32.
template <int N>
__device__ __forceinline__ wide<N> from_lane(wide<N> x, unsigned source,
                                             unsigned callers = all_lanes) noexcept {
#pragma unroll
  for (int i = 0; i < N; ++i) x[i] = __shfl_sync(callers, x[i], static_cast<int>(source));
  return x;
}

/// Each lane gets the sum of the lanes from `first` up to itself. With a `first` for each lane,
/// this scans stretches of the warp apart.
template <int N>
__device__ __forceinline__ wide<N> warp_prefix(wide<N> x, unsigned first = 0) noexcept {
#pragma unroll
  for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
    wide<N> const below = from_lane(x, lane_index() - distance);
    if (lane_index() >= first + distance) x = x + below;
  }
  return x;
}

/// Every lane gets the sum.
template <int N>
__device__ __forceinline__ wide<N> warp_total(wide<N> x) noexcept {
#pragma unroll
  for (unsigned distance = warp_lanes / 2; distance != 0; distance /= 2) {
    x = x + from_lane(x, lane_index() ^ distance);
  }
  return x;
}

/// Every lane gets the greatest value of its `lanes` adjacent ones, which is a power of two.
__device__ __forceinline__ int warp_greatest(int x, unsigned lanes = warp_lanes) noexcept {
  for (unsigned distance = lanes / 2; distance != 0; distance /= 2)
    x = greater(x, __shfl_xor_sync(all_lanes, x, distance));
  return x;
}

}  // namespace crossfoot::detail
