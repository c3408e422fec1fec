// How the threads of a GPU share the tasks of a pass over lines, and read their rows.
#pragma once

#include <crossfoot/device/detail/warp.cuh>

#include "core/device_hints.hpp"
#include "matrix/lines.hpp"
#include "runtime/gpu_backend.hpp"

namespace crossfoot::detail {

inline constexpr int line_threads = 256;

/// Reads a value that no thread writes. One of 128 bits may be `aligned` to only 8 bytes.
template <class Storage>
__device__ Storage read_value(char const* address, bool aligned) {
  if constexpr (sizeof(Storage) == 16) {
    auto const* const limbs = reinterpret_cast<unsigned long long const*>(address);
    ulonglong2 const pair = aligned ? __ldg(reinterpret_cast<ulonglong2 const*>(address))
                                    : ulonglong2{__ldg(limbs), __ldg(limbs + 1)};
    return to_int128(wide<2>{pair.x, pair.y});
  } else {
    return __ldg(reinterpret_cast<Storage const*>(address));
  }
}

/// Reads the first `count` values that lie `hop` bytes apart, and sets the others to zero.
template <class Storage, int Batch>
__device__ __forceinline__ void read_strided(Storage (&batch)[Batch], char const* address,
                                             std::ptrdiff_t hop, int count, bool aligned = true) {
#pragma unroll
  for (int i = 0; i < Batch; ++i) {
    batch[i] = i < count ? read_value<Storage>(address, aligned) : 0;
    step_on(address, hop);
  }
}

/// The rows of a task that fall to one thread.
template <class Storage>
class lane_rows {
 public:
  __device__ lane_rows(lines_ref const& values, task_list const& tasks, line_task const& task,
                       unsigned lane)
      : values_{values},
        tasks_{tasks},
        left_{static_cast<int>((task.rows + tasks.lanes() - 1 - lane) >> tasks.lane_bits)},
        place_{task.first + lane},
        start_{values.start(task.line)} {}

  /// Starts all loads before it needs any. Null rows and those past the end become zero.
  template <int Batch>
  __device__ void load(Storage (&batch)[Batch], unsigned& nulls) const {
    auto const* const data = static_cast<char const*>(values_.cells.data);
    bool const aligned = reinterpret_cast<std::uintptr_t>(data) % 16 == 0;
    char const* const line = data + start_ * sizeof(Storage);
    std::ptrdiff_t const step = values_.step * std::ptrdiff_t{sizeof(Storage)};
    std::ptrdiff_t const lanes = tasks_.lanes();
    if (tasks_.order != nullptr) {
      // The loads wait for their row numbers, so those of the next batch are fetched meanwhile.
      if (left_ > Batch) {
        asm("prefetch.global.L1 [%0];" : : "l"(tasks_.order + place(lesser(left_, 2 * Batch) - 1)));
      }
      std::uint32_t rows[Batch];
      read_strided(rows, reinterpret_cast<char const*>(tasks_.order + place_),
                   lanes * std::ptrdiff_t{sizeof rows[0]}, left_);
#pragma unroll
      for (int i = 0; i < Batch; ++i)
        batch[i] = i < left_ ? read_value<Storage>(line + rows[i] * step, aligned) : 0;
    } else if (left_ >= Batch && (sizeof(Storage) < 16 || aligned)) {
      read_strided(batch, line + place_ * step, step * lanes, Batch);
    } else {
      read_strided(batch, line + place_ * step, step * lanes, left_, aligned);
    }
    if (!values_.cells.validity.has_nulls()) return;
    unsigned null_rows = 0;
#pragma unroll 4
    for (int i = 0; i < lesser(left_, Batch); ++i)
      null_rows |= (values_.cells.validity.bits(cell(i), 1) ^ 1) << i;
    nulls += __popc(null_rows);
#pragma unroll
    for (int i = 0; i < Batch; ++i) batch[i] = (null_rows >> i & 1) != 0 ? 0 : batch[i];
  }

  /// Of a row of the batch.
  __device__ std::size_t cell(int index) const {
    return start_ + tasks_.row(place(index)) * values_.step;
  }

  /// Reads a row of the batch again, since registers cannot be indexed.
  __device__ Storage operator[](int index) const {
    return load_row<Storage>(values_.cells.data, cell(index));
  }

  /// Returns whether any rows are left.
  __device__ bool advance(int rows) {
    place_ = place(rows);
    left_ -= rows;
    return left_ > 0;
  }

 private:
  __device__ std::size_t place(int index) const {
    return place_ + (static_cast<unsigned>(index) << tasks_.lane_bits);
  }

  lines_ref const& values_;
  task_list const& tasks_;
  int left_;
  std::size_t place_;
  std::size_t start_;
};

// A team is the lanes that share a task. The whole warp calls these, and each lane gets its team's
// result.

template <int N>
__device__ wide<N> team_total(wide<N> x, unsigned lanes) {
  for (unsigned distance = lanes / 2; distance != 0; distance /= 2)
    x = x + from_lane(x, lane_index() ^ distance);
  return x;
}

/// Calls `work(task, lane, whether this is the lane that delivers)`. Any one-dimensional launch of
/// whole warps works. Threads past the end take part in the shuffles, with a task of no rows.
template <class Work>
__device__ __forceinline__ void for_each_task(task_list const& tasks, Work const& work) {
  std::size_t const threads = tasks.threads();
  for (std::size_t first = std::size_t{blockIdx.x} * blockDim.x; first < threads;
       first += std::size_t{gridDim.x} * blockDim.x) {
    std::size_t const index = first + threadIdx.x;
    unsigned const lane = threadIdx.x & (tasks.lanes() - 1);
    work(index < threads ? tasks[index >> tasks.lane_bits] : line_task{}, lane,
         index < threads && lane == 0);
  }
}

template <class Pass>
void launch_tasks(gpu_backend& on, void (*kernel)(Pass), Pass const& pass) {
  if (pass.tasks.size() == 0) return;
  auto const scope = on.enter();
  launcher const& device = on.device();
  unsigned const threads = device.threads(line_threads);
  std::size_t const blocks = divide_up<std::size_t>(pass.tasks.threads(), threads);
  device.launch(kernel, device.one_block_each(blocks, threads), pass);
}

}  // namespace crossfoot::detail
