// Lanes of accumulators in device memory, for an all-reduce that never leaves the GPU.
//
// These calls work in stream order, allocate nothing and fit in a CUDA graph. They throw if a
// kernel cannot reach either array.
#pragma once

#include <crossfoot/accumulator/lanes.hpp>
#include <crossfoot/device/gpu_ref.hpp>

namespace crossfoot {
namespace detail {

// Any 1-D launch works for both kernels.

template <class T>
__global__ void export_lanes(accumulator<T> const* totals, std::size_t count, std::int64_t* lanes) {
  std::size_t const threads = std::size_t{gridDim.x} * blockDim.x;
  for (auto i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) {
    to_lanes(totals[i], lanes + i * lane_count<T>);
  }
}

template <class T>
__global__ void import_lanes(std::int64_t const* lanes, std::size_t count, accumulator<T>* totals) {
  std::size_t const threads = std::size_t{gridDim.x} * blockDim.x;
  for (auto i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) {
    totals[i] = from_lanes<T>(lanes + i * lane_count<T>);
  }
}

template <class From, class To>
void convert_lanes(char const* operation, gpu_ref const& on,
                   void (*kernel)(From const*, std::size_t, To*), From const* from,
                   std::size_t count, To* to) {
  if (count == 0) return;
  gpu_call const call{on};
  call.require_reachable(operation, from);
  call.require_reachable(operation, to);
  call.device().launch_each(kernel, count, 128, from, count, to);
}

}  // namespace detail

/// As `to_lanes`: writes `count * lane_count<T>` lanes.
template <class T>
void to_lanes_async(gpu_ref const& on, accumulator<T> const* totals, std::size_t count,
                    std::int64_t* lanes) {
  detail::convert_lanes("to_lanes_async", on, detail::export_lanes<T>, totals, count, lanes);
}

/// As `from_lanes`: overwrites `count` accumulators.
template <class T>
void from_lanes_async(gpu_ref const& on, std::int64_t const* lanes, std::size_t count,
                      accumulator<T>* totals) {
  detail::convert_lanes("from_lanes_async", on, detail::import_lanes<T>, lanes, count, totals);
}

}  // namespace crossfoot
