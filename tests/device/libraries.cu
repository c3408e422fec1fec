#include <crossfoot/device/cccl.cuh>

#include "device/support.cuh"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace crossfoot::test {
namespace {

template <class Call>
void run_cub(Call call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), "sizing");
  on_device<char> const scratch{bytes};
  check_cuda(call(scratch.data(), bytes), "running CUB");
}

}  // namespace

library_results through_thrust_and_cub(std::vector<money> const& amounts) {
  thrust::device_vector<money> values{amounts};
  money const* const in = values.data().get();
  auto const rows = static_cast<int>(amounts.size());
  on_device<money> const sorted{amounts.size()}, scanned{amounts.size()}, single{3};
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, sorted.data(), rows,
                                          radix_decomposer{});
  });
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in, scanned.data(), rows);
  });
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in, single.data(), rows);
  });
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Min(scratch, bytes, in, single.data() + 1, rows);
  });
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Max(scratch, bytes, in, single.data() + 2, rows);
  });
  money const sum = thrust::reduce(values.begin(), values.end());
  thrust::sort(values.begin(), values.end());
  std::vector<money> by_thrust(amounts.size());
  thrust::copy(values.begin(), values.end(), by_thrust.begin());
  auto const singles = single.download();
  return {by_thrust,  sorted.download(), scanned.download(), sum,
          singles[0], singles[1],        singles[2]};
}

}  // namespace crossfoot::test
