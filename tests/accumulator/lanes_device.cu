#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/device/lanes.cuh>

#include "accumulator/lanes_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {
namespace {

using detail::check_cuda;

template <class Handle>
using owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
  T* array = nullptr;
  check_cuda(cudaMalloc(&array, count * sizeof(T)), "allocating");
  return {array, cudaFree};
}

__global__ void double_each(std::int64_t const* from, std::int64_t* to) {
  to[blockIdx.x] = from[blockIdx.x] + from[blockIdx.x];
}

}  // namespace

void add_lanes_to_themselves(std::int64_t const* from, std::int64_t* to, std::size_t count,
                             cudaStream_t stream) {
  double_each<<<count, 1, 0, stream>>>(from, to);
  check_cuda(cudaGetLastError(), "launching");
}

template <class T>
void replay_lanes(std::vector<accumulator<T>>& totals, std::size_t count, lane_step const& step) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreate(&stream), "making a stream");
  owner<cudaStream_t> const stream_owner{stream, cudaStreamDestroy};
  gpu const on{stream};
  auto const resident = device_array<accumulator<T>>(count);
  auto const sent = device_array<std::int64_t>(count * lane_count<T>);
  auto const received = device_array<std::int64_t>(count * lane_count<T>);

  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing");
  to_lanes_async(on, resident.get(), count, sent.get());
  step(sent.get(), received.get(), count * lane_count<T>, stream);
  from_lanes_async(on, received.get(), count, resident.get());
  check_cuda(cudaStreamEndCapture(stream, &graph), "capturing");
  owner<cudaGraph_t> const graph_owner{graph, cudaGraphDestroy};
  cudaGraphExec_t replay = nullptr;
  check_cuda(cudaGraphInstantiate(&replay, graph, 0), "building a graph");
  owner<cudaGraphExec_t> const replay_owner{replay, cudaGraphExecDestroy};

  auto const copy = [&](void* to, void const* from) {
    check_cuda(cudaMemcpyAsync(to, from, count * sizeof totals[0], cudaMemcpyDefault, stream),
               "copying totals");
  };
  for (std::size_t first = 0; first < totals.size(); first += count) {
    copy(resident.get(), &totals[first]);
    check_cuda(cudaGraphLaunch(replay, stream), "replaying");
    copy(&totals[first], resident.get());
    on.wait();
  }
}

void convert_host_lanes(bool exporting, std::size_t count) {
  gpu const on;
  auto const totals = device_array<accumulator<float>>(count + 1);
  std::vector<std::int64_t> lanes(count * lane_count<float>);
  if (exporting) return to_lanes_async(on, totals.get(), count, lanes.data());
  from_lanes_async(on, lanes.data(), count, totals.get());
}

#define CROSSFOOT_INSTANTIATE(T)                            \
  template void run_on_device(std::vector<lanes_case<T>>&); \
  template void replay_lanes(std::vector<accumulator<T>>&, std::size_t, lane_step const&)

CROSSFOOT_INSTANTIATE(decimal<2>);
CROSSFOOT_INSTANTIATE(decimal64<4>);
CROSSFOOT_INSTANTIATE(decimal32<-1>);
CROSSFOOT_INSTANTIATE(binary_fixed<32>);
CROSSFOOT_INSTANTIATE(std::int32_t);
CROSSFOOT_INSTANTIATE(std::int64_t);
CROSSFOOT_INSTANTIATE(float);
CROSSFOOT_INSTANTIATE(double);

}  // namespace crossfoot::test
