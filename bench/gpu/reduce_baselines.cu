#include "cub_work.cuh"

#include <cub/device/device_reduce.cuh>

#if CCCL_VERSION >= 3001000
#include <cuda/__execution/determinism.h>
#include <cuda/__execution/require.h>
#endif

namespace crossfoot::bench {
namespace {

__global__ void add_atomically(int const* ids, double const* values, std::size_t rows,
                               double* sums) {
  for (std::size_t row = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; row < rows;
       row += std::size_t{gridDim.x} * blockDim.x) {
    atomicAdd(sums + ids[row], values[row]);
  }
}

}  // namespace

template <class T>
work cub_sum(array<T> const& values, bool fetch) {
  auto const total = array<T>::on_device(1);
  work const add = with_scratch([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, values.data(), total.data(),
                                  static_cast<int>(values.size()));
  });
  return fetch ? then_fetch(add, total) : add;
}

template work cub_sum(array<__int128_t> const&, bool);
template work cub_sum(array<std::int64_t> const&, bool);
template work cub_sum(array<double> const&, bool);
template work cub_sum(array<float> const&, bool);

work cub_repeatable_sum([[maybe_unused]] array<double> const& values) {
#if CCCL_VERSION >= 3001000
  // This call allocates from the default pool, which would otherwise be emptied at every wait.
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = ~std::uint64_t{0};
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  auto const total = array<double>::on_device(1);
  auto const add = [=] {
    check(
        cub::DeviceReduce::Sum(values.data(), total.data(), static_cast<int>(values.size()),
                               cuda::execution::require(cuda::execution::determinism::gpu_to_gpu)));
  };
  return then_fetch(add, total);
#else
  return {};
#endif
}

work cub_argmin(array<double> const& values) {
  auto const least = array<double>::on_device(1);
  auto const index = array<std::int64_t>::on_device(1);
  auto const search = [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::ArgMin(scratch, bytes, values.data(), least.data(), index.data(),
                                     static_cast<std::int64_t>(values.size()));
  };
  return then_fetch(with_scratch(search), index);
}

work atomic_group_sum(array<int> const& ids, array<double> const& values, int groups) {
  return [=, sums = array<double>::on_device(groups)] {
    check(cudaMemsetAsync(sums.data(), 0, sums.size() * sizeof(double)));
    add_atomically<<<132 * 16, 256>>>(ids.data(), values.data(), ids.size(), sums.data());
    check(cudaStreamSynchronize(nullptr));
  };
}

}  // namespace crossfoot::bench
