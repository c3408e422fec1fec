#pragma once

#include <crossfoot/accumulator/lanes.hpp>

#include <functional>
#include <vector>

struct CUstream_st;

namespace crossfoot::test {

/// Adds `copies[i]` exports of each part to `lanes`, and reads them back.
template <class T>
struct lanes_case {
  static constexpr int size = 3;

  accumulator<T> parts[size];
  std::int64_t copies[size];
  std::int64_t lanes[lane_count<T>];
  accumulator<T> merged;

  CROSSFOOT_HOST_DEVICE void run() {
    std::int64_t exported[size * lane_count<T>];
    to_lanes(parts, size, exported);
    for (std::size_t i = 0; i < size * lane_count<T>; ++i) {
      lanes[i % lane_count<T>] += exported[i] * copies[i / lane_count<T>];
    }
    from_lanes(lanes, 1, &merged);
  }
};

/// Puts work on a stream that fills `to` from the `count` lanes at `from`, in device memory.
using lane_step = std::function<void(std::int64_t const* from, std::int64_t* to, std::size_t count,
                                     CUstream_st*)>;

// Defined in lanes_device.cu.

void add_lanes_to_themselves(std::int64_t const* from, std::int64_t* to, std::size_t count,
                             CUstream_st* stream);

/// Captures one CUDA graph of `to_lanes_async`, `step` and `from_lanes_async` for `count`
/// accumulators, and replays it in place on each `count` of `totals`.
template <class T>
void replay_lanes(std::vector<accumulator<T>>& totals, std::size_t count, lane_step const& step);

/// Calls `to_lanes_async`, or else `from_lanes_async`, with the lanes in host memory.
void convert_host_lanes(bool exporting, std::size_t count);

}  // namespace crossfoot::test
