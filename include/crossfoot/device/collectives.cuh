// Exact sums and scans across a warp or a block, for use in your own kernels.
//
// Each thread gives a value of a type that `accumulator` takes, or an accumulator. Values give the
// `total()` of their accumulator: floats rounded once, and the invalid value where a decimal does
// not fit. Accumulators give an accumulator, so use those for a sum that is to be added to more.
// `moments` and a `product_sum` also give their own type.
// Every calling thread gets a result, and threads count in the order of CUDA's thread ranks.
#pragma once

#include <crossfoot/device/detail/team_sum.cuh>

namespace crossfoot {

// All of `lanes`, and no others, call with the same `lanes`. The default is the whole warp, or what
// the block has of its last one.

template <class Value>
[[nodiscard]] __device__ __forceinline__ auto warp_sum(
    Value const& value, unsigned lanes = detail::existing_lanes()) noexcept {
  return detail::team_sum(detail::warp_team{lanes}, detail::reach::all, value);
}

template <class Value>
[[nodiscard]] __device__ __forceinline__ auto warp_inclusive_scan(
    Value const& value, unsigned lanes = detail::existing_lanes()) noexcept {
  return detail::team_sum(detail::warp_team{lanes}, detail::reach::inclusive, value);
}

template <class Value>
[[nodiscard]] __device__ __forceinline__ auto warp_exclusive_scan(
    Value const& value, unsigned lanes = detail::existing_lanes()) noexcept {
  return detail::team_sum(detail::warp_team{lanes}, detail::reach::exclusive, value);
}

// The whole block calls, whatever its size and shape; a thread with nothing to add gives zero.
// These share 1 KiB of static shared memory, and need no barrier between calls.

template <class Value>
[[nodiscard]] __device__ __forceinline__ auto block_sum(Value const& value) noexcept {
  return detail::team_sum(detail::block_team{}, detail::reach::all, value);
}

template <class Value>
[[nodiscard]] __device__ __forceinline__ auto block_inclusive_scan(Value const& value) noexcept {
  return detail::team_sum(detail::block_team{}, detail::reach::inclusive, value);
}

template <class Value>
[[nodiscard]] __device__ __forceinline__ auto block_exclusive_scan(Value const& value) noexcept {
  return detail::team_sum(detail::block_team{}, detail::reach::exclusive, value);
}

}  // namespace crossfoot
