// Lanes of accumulators in device memory, for an all-reduce that never leaves the GPU.
//
// These calls work in stream order, allocate nothing and fit in a CUDA graph. The executor's device
// must be current. They throw if either array is not in its memory.
#pragma once

#include <crossfoot/accumulator/lanes.hpp>
#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/device/launch.hpp>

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

inline void require_lanes_on_device(char const* operation, void const* array) {
  int device = 0;
  cudaPointerAttributes where{};
  check_cuda(cudaGetDevice(&device), "finding a GPU");
  check_cuda(cudaPointerGetAttributes(&where, array), "locating lanes");
  if (where.type == cudaMemoryTypeManaged) return;
  if (where.type == cudaMemoryTypeDevice && where.device == device) return;
  throw error{errc::bad_argument,
              std::string{operation} +
                  ": the accumulators and the lanes must lie in the memory of the current device; "
                  "to_lanes and from_lanes take host memory"};
}

template <class From, class To>
void convert_lanes(char const* operation, gpu const& on,
                   void (*kernel)(From const*, std::size_t, To*), From const* from,
                   std::size_t count, To* to) {
  if (count == 0) return;
  require_lanes_on_device(operation, from);
  require_lanes_on_device(operation, to);
  constexpr unsigned threads = 128;
  auto const blocks = static_cast<unsigned>(lesser<std::size_t>((count - 1) / threads + 1, 65535));
  void* arguments[] = {&from, &count, &to};
  check_cuda(cudaLaunchKernel(reinterpret_cast<void const*>(kernel), blocks, threads, arguments, 0,
                              on.stream()),
             "launching a kernel");
}

}  // namespace detail

/// As `to_lanes`: writes `count * lane_count<T>` lanes.
template <class T>
void to_lanes_async(gpu const& on, accumulator<T> const* totals, std::size_t count,
                    std::int64_t* lanes) {
  detail::convert_lanes("to_lanes_async", on, detail::export_lanes<T>, totals, count, lanes);
}

/// As `from_lanes`: overwrites `count` accumulators.
template <class T>
void from_lanes_async(gpu const& on, std::int64_t const* lanes, std::size_t count,
                      accumulator<T>* totals) {
  detail::convert_lanes("from_lanes_async", on, detail::import_lanes<T>, lanes, count, totals);
}

}  // namespace crossfoot
