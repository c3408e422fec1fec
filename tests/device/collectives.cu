#include <crossfoot/device/collectives.cuh>

#include "device/support.cuh"

namespace crossfoot::test {
namespace {

struct team_choice {
  bool whole_block, default_lanes, pairs;
  unsigned lanes;
};

template <class Value, class Store>
__device__ void sum_and_scan(Value const& value, team_choice how, Store store) {
  if (how.whole_block) {
    store(0, block_sum(value));
    store(1, block_inclusive_scan(value));
    store(2, block_exclusive_scan(value));
  } else if (how.default_lanes) {
    store(0, warp_sum(value));
    store(1, warp_inclusive_scan(value));
    store(2, warp_exclusive_scan(value));
  } else {
    store(0, warp_sum(value, how.lanes));
    store(1, warp_inclusive_scan(value, how.lanes));
    store(2, warp_exclusive_scan(value, how.lanes));
  }
}

template <class T, class Total>
__global__ void __launch_bounds__(1024) team_kernel(T const* values, team_choice how, Total* out) {
  unsigned const rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  unsigned const left = blockDim.x * blockDim.y * blockDim.z - rank / 32 * 32;
  if (left < 32) how.lanes &= (1U << left) - 1;
  if ((how.lanes >> rank % 32 & 1) == 0) return;
  if (how.pairs) {
    accumulator<T> own;
    (own += values[2 * rank]) += values[2 * rank + 1];
    sum_and_scan(own, how,
                 [&](int i, accumulator<T> const& sum) { out[3 * rank + i] = sum.total(); });
  } else {
    sum_and_scan(values[rank], how, [&](int i, Total sum) { out[3 * rank + i] = sum; });
  }
}

template <class T>
totals run_team(column_view const& values, team_launch const& how) {
  auto const [x, y, z] = how.block;
  on_device<T> const in{values};
  on_device<typename accumulator<T>::total_type> const out{3 * x * y * z};
  team_kernel<<<1, dim3{x, y, z}>>>(
      in.data(), {how.whole_block, !how.lanes, how.pairs, how.lanes.value_or(~0U)}, out.data());
  return shown(out.download());
}

}  // namespace

totals team_sums(column_view const& values, team_launch const& how) {
  return with_type(values.type(), [&]<class T>(T) { return run_team<T>(values, how); });
}

}  // namespace crossfoot::test
