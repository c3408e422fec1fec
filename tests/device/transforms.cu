#include <crossfoot/algorithm/scan.hpp>
#include <crossfoot/algorithm/sum.hpp>
#include <crossfoot/device/transform_group_by.cuh>
#include <crossfoot/device/transform_sum.cuh>

#include "device/support.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <cuda/std/array>

namespace crossfoot::test {
namespace {

template <class T>
struct cyclic_value {
  T const* values;
  std::size_t size;

  __device__ T operator()(std::size_t row) const { return values[row % size]; }
};

template <class T>
struct cyclic_row {
  struct keyed {
    int group;
    T value;
  };
  cyclic_value<int> ids;
  cyclic_value<T> values;

  __device__ keyed operator()(std::size_t row) const { return {ids(row), values(row)}; }
};

struct staged_number {
  __device__ double operator()(std::size_t row) const {
    __shared__ double volatile staged[5 << 10];
    staged[5 * threadIdx.x] = static_cast<double>(row);
    return staged[5 * threadIdx.x];
  }
};

struct staged_row {
  int groups;

  __device__ cyclic_row<double>::keyed operator()(std::size_t row) const {
    return {static_cast<int>(row % groups), staged_number{}(row)};
  }
};

__global__ void count_touches(int* touches) {
  __shared__ std::uint64_t words[8];
  auto const note = [&](std::uint64_t* word, std::uint64_t) {
    atomicAdd(touches + (word - words), 1);
  };
  detail::add_by_lanes<3>(words, 8, 0, {{1, 1, 1}, 2}, threadIdx.x == 5, note);
}

template <class T>
cyclic_value<T> cycle(on_device<T> const& values) {
  return {values.data(), values.size()};
}

gpu_ref limited(detail::launch_limits const& limits) {
  gpu_ref on{the_gpu()};
  detail::limits_of(on) = limits;
  return on;
}

template <class T>
class captured {
  using total_type = typename accumulator<T>::total_type;

 public:
  captured(std::size_t rows, int groups)
      : values_{rows}, ids_{rows}, inclusive_{rows}, exclusive_{rows}, groups_(groups) {
    check_cuda(cudaDeviceSynchronize(), "clearing");
    check_cuda(cudaStreamBeginCapture(on_.stream(), cudaStreamCaptureModeGlobal), "capturing");
    clear_async(on_, sums_.data(), sums_.size());
    sum_async(on_, values_, sums_.data());
    transform_sum_async(on_, rows, cycle(values_), sums_.data() + 1);
    inclusive_scan_async(on_, values_, inclusive_, sums_.data() + 2);
    exclusive_scan_async(on_, values_, exclusive_);
    table_.clear_async();
    transform_group_by_async(on_, rows, cyclic_row<T>{cycle(ids_), cycle(values_)}, table_.ref());
    table_.totals_async(groups_.data());
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamEndCapture(on_.stream(), &graph), "capturing");
    cudaGraphExec_t ready = nullptr;
    check_cuda(cudaGraphInstantiate(&ready, graph), "instantiating");
    graph_ = {ready, cudaGraphExecDestroy};
    cudaGraphDestroy(graph);
  }

  replay run(column_view const& values, std::vector<int> const& ids) const {
    values_.upload(values);
    ids_.upload(ids);
    check_cuda(cudaGraphLaunch(graph_.get(), on_.stream()), "replaying");
    auto const sums = shown(sums_.download());
    return {sums[0],
            sums[1],
            sums[2],
            shown(inclusive_.download()),
            shown(exclusive_.download()),
            shown(groups_.download())};
  }

 private:
  static std::shared_ptr<CUstream_st> new_stream() {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    return {stream, cudaStreamDestroy};
  }

  std::shared_ptr<CUstream_st> stream_ = new_stream();
  gpu on_{stream_.get()};
  on_device<T> values_;
  on_device<int> ids_;
  on_device<total_type> inclusive_, exclusive_, groups_;
  on_device<accumulator<T>> sums_{3};
  group_sums<T> table_{on_, groups_.size()};
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace

summary computed_sum(column_view const& values, std::size_t rows, detail::launch_limits limits) {
  return with_type(values.type(), [&]<class T>(T) {
    on_device<T> const in{values};
    on_device<accumulator<T>> const sum{1};
    transform_sum_async(limited(limits), rows, cycle(in), sum.data());
    return shown(sum.download()[0]);
  });
}

std::vector<summary> computed_groups(column_view const& values, std::vector<int> const& ids,
                                     std::size_t rows, int groups, detail::launch_limits limits,
                                     bool is_compact) {
  return with_type(values.type(), [&]<class T>(T) {
    on_device<T> const in{values};
    on_device<int> const in_ids{ids};
    auto sums =
        is_compact ? group_sums<T>(the_gpu(), groups, {groups}) : group_sums<T>(the_gpu(), groups);
    transform_group_by_async(limited(limits), rows, cyclic_row<T>{cycle(in_ids), cycle(in)},
                             sums.ref());
    return shown(sums.accumulators());
  });
}

std::vector<summary> computed_double_entries(std::span<double const> values,
                                             std::vector<int> const& ids, int groups) {
  on_device<double> const in{column_view{values}};
  on_device<int> const in_ids{ids};
  group_sums<double> sums(the_gpu(), groups + 1);
  auto const entries = [values = in.data(), ids = in_ids.data(),
                        groups] __device__(std::size_t row) {
    using entry = cuda::std::pair<int, double>;
    double const negated = detail::from_bits<double>(detail::to_bits(values[row]) ^ 1ULL << 63);
    return cuda::std::array{entry{ids[row], values[row]}, entry{groups, negated}};
  };
  transform_group_by_async(the_gpu(), values.size(), entries, sums.ref());
  return shown(sums.accumulators());
}

money iterated_sum(std::vector<money> const& amounts) {
  on_device<money> const in{amounts};
  return transform_sum(the_gpu(), in.data(), in.data() + in.size());
}

std::vector<money> iterated_groups(std::vector<money> const& amounts, std::vector<int> const& ids,
                                   std::size_t groups) {
  on_device<money> const in{amounts};
  on_device<int> const in_ids{ids};
  auto const first = thrust::make_zip_iterator(in_ids.data(), in.data());
  return transform_group_by<money>(the_gpu(), first, first + in.size(), groups);
}

double widened_sum(std::vector<float> const& values) {
  on_device<float> const in{values};
  return transform_sum<double>(
      cudaStreamPerThread, in.size(),
      [data = in.data()] __device__(std::size_t row) { return data[row]; });
}

decimal<0> sum_of_squares(std::int64_t count) {
  thrust::counting_iterator<std::int64_t> const zero{0};
  return transform_sum(cudaStreamPerThread, zero, zero + count,
                       [] __device__(std::int64_t i) -> std::int64_t { return i * i; });
}

void sum_into_host_memory() {
  accumulator<double> sum;
  transform_sum_async(the_gpu(), 1, cyclic_value<double>{}, &sum);
}

std::vector<double> sums_beside_static_shared_memory(std::size_t rows, int groups) {
  std::vector sums = transform_group_by<double>(the_gpu(), rows, groups, staged_row{groups});
  sums.insert(sums.begin(), transform_sum<double>(the_gpu(), rows, staged_number{}));
  return sums;
}

bool reaches_memory_of(int device) {
  cudaPointerAttributes memory{};
  memory.type = cudaMemoryTypeDevice;
  memory.device = device;
  return detail::is_reachable(memory, 0);
}

std::vector<int> words_touched_by_three_digits() {
  on_device<int> const touches{8};
  count_touches<<<1, 32>>>(touches.data());
  return touches.download();
}

std::function<replay(column_view const&, std::vector<int> const&)> capture_graph(type of,
                                                                                 std::size_t rows,
                                                                                 int groups) {
  return with_type(of, [&]<class T>(T) -> decltype(capture_graph(of, rows, groups)) {
    return [graph = std::make_shared<captured<T>>(rows, groups)](column_view const& values,
                                                                 std::vector<int> const& ids) {
      return graph->run(values, ids);
    };
  });
}

}  // namespace crossfoot::test
