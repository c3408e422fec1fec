// The rows of a scan that a block holds in shared memory, and the order in which blocks take them.
#pragma once

#include <crossfoot/device/detail/atomic_word.cuh>

#include "runtime/gpu_backend.hpp"
#include "scan/jobs.hpp"
#include "scan/look_back.cuh"

#include <cuda_pipeline_primitives.h>

namespace crossfoot::detail {

inline constexpr int scan_threads = scan_warps * warp_lanes;

/// A thread's rows fill so many vectors of 16 bytes. A spare one after them keeps the banks apart.
inline constexpr unsigned thread_vectors = 16;
inline constexpr std::size_t tile_bytes_per_thread = (thread_vectors + 1) * sizeof(uint4);

/// Each row has a `Slot` at the start of the dynamic shared memory, which holds its value and then
/// its total. A warp moves its rows to and from global memory side by side, and in between each
/// thread walks `items` consecutive ones. Tiles count from 1.
template <class Value, class Slot>
class scan_tile {
  static constexpr unsigned vector_rows = sizeof(uint4) / sizeof(Slot);

 public:
  static constexpr unsigned items = thread_vectors * vector_rows;
  /// A bit for each of a thread's rows.
  using row_set = std::conditional_t<(items > 32), std::uint64_t, std::uint32_t>;

  __device__ __forceinline__ scan_tile(scan_pass const& pass, std::size_t index) noexcept
      : pass_{pass},
        first_{((index - 1) * blockDim.x + warp_index() * warp_lanes) * items},
        rows_{static_cast<unsigned>(
            lesser<std::size_t>(pass.rows - lesser(pass.rows, first_), warp_lanes * items))} {}

  /// Rows that are null or past the end become zero. Returns this thread's other rows.
  __device__ __forceinline__ row_set load() noexcept {
    start_loads();
    row_range const mine = own_rows();
    auto const count = static_cast<unsigned>(mine.last - mine.first);
    row_set present = count == 0 ? 0 : first_rows(count);
    if (pass_.heads != nullptr && count != 0) {
      heads_ = pass_.heads[mine.first / 32] >> mine.first % 32;
      if constexpr (items > 32) {
        if (count > 32) heads_ |= row_set{pass_.heads[mine.first / 32 + 1]} << 32;
      }
      heads_ &= present;
    }
    if (pass_.values.validity.has_nulls()) {
      present = 0;
      for (unsigned i = 0; i < count; i += 8)
        present |= row_set{pass_.values.validity.bits(mine.first + i, lesser(count - i, 8U))} << i;
    }
    __pipeline_wait_prior(0);
    __syncwarp();
    for (row_set absent = ~present & first_rows(items); absent != 0; absent &= absent - 1)
      slot(trailing_zeros(absent)) = 0;
    return present;
  }

  /// Writes the low bytes of each slot to the output. The whole warp calls this.
  template <class Result>
  __device__ __forceinline__ void store() const noexcept {
    __syncwarp();
    Result* const out = static_cast<Result*>(pass_.out.data) + first_;
    if (moves_vectors(out)) {
      return side_by_side<uint4>([to = reinterpret_cast<uint4*>(out) + lane_index()](
                                     uint4 const& place, unsigned i) { to[i] = place; });
    }
    side_by_side<Slot>([to = out + lane_index()](Slot const& place, unsigned i) {
      to[i] = low_bytes<Result>(place);
    });
  }

  /// Calls `visit(item, value, slot)` for this thread's rows in order. Unless `Writes`, changes to
  /// the slots are lost.
  template <bool Writes, class Visit>
  __device__ __forceinline__ void walk(Visit visit) const noexcept {
    struct alignas(uint4) vector {
      Slot slots[vector_rows];
    };
    auto* const vectors = reinterpret_cast<vector*>(&slot(0));
#pragma unroll 4
    for (unsigned i = 0; i < thread_vectors; ++i) {
      vector rows = vectors[i];
#pragma unroll
      for (unsigned j = 0; j < vector_rows; ++j)
        visit(i * vector_rows + j, low_bytes<Value>(rows.slots[j]), rows.slots[j]);
      if (Writes) vectors[i] = rows;
    }
  }

  [[nodiscard]] __device__ __forceinline__ static Slot& slot(unsigned item) noexcept {
    return dynamic_shared<Slot>()[threadIdx.x * (items + vector_rows) + item];
  }
  [[nodiscard]] __device__ __forceinline__ static Value value(unsigned item) noexcept {
    return low_bytes<Value>(slot(item));
  }

  [[nodiscard]] __device__ __forceinline__ row_range own_rows() const noexcept {
    return {first_ + lesser(rows_, lane_index() * items),
            first_ + lesser(rows_, (lane_index() + 1) * items)};
  }

  [[nodiscard]] __device__ __forceinline__ bool has_head() const noexcept { return heads_ != 0; }
  [[nodiscard]] __device__ __forceinline__ bool is_head(unsigned item) const noexcept {
    return (heads_ >> item & 1) != 0;
  }
  /// The first item that counts for the rows after this thread's: the last head, or 0.
  [[nodiscard]] __device__ __forceinline__ unsigned last_head() const noexcept {
    return 63 - leading_zeros(std::uint64_t{heads_} | 1);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ static row_set first_rows(unsigned count) noexcept {
    return ~row_set{0} >> (8 * sizeof(row_set) - count);
  }

  template <class T>
  [[nodiscard]] __device__ __forceinline__ static T low_bytes(Slot const bits) noexcept {
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
  }

  /// Whether the warp's rows, from `rows` on, can move 16 bytes at a time.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ bool moves_vectors(T const* rows) const noexcept {
    return sizeof(T) == sizeof(Slot) && rows_ == items * warp_lanes &&
           reinterpret_cast<std::uintptr_t>(rows) % sizeof(uint4) == 0;
  }

  __device__ __forceinline__ void start_loads() const noexcept {
    auto const* const values = static_cast<Value const*>(pass_.values.data) + first_;
    if (moves_vectors(values)) {
      side_by_side<uint4>(
          [from = reinterpret_cast<uint4 const*>(values) + lane_index()](uint4& place, unsigned i) {
            __pipeline_memcpy_async(&place, from + i, sizeof place);
          });
    } else {
      // An int128 may be aligned to only 8 bytes.
      constexpr std::size_t piece = lesser<std::size_t>(sizeof(Value), 8);
      side_by_side<Slot>([from = values + lane_index()](Slot& place, unsigned i) {
#pragma unroll
        for (std::size_t byte = 0; byte < sizeof(Value); byte += piece) {
          __pipeline_memcpy_async(reinterpret_cast<char*>(&place) + byte,
                                  reinterpret_cast<char const*>(from + i) + byte, piece);
        }
      });
    }
    __pipeline_commit();
  }

  /// Calls `move(unit, i)` for every 32nd `Unit` of the warp's rows, where `i` counts from that of
  /// this lane's number. A unit is a slot, or in a full warp a vector.
  template <class Unit, class Move>
  __device__ __forceinline__ void side_by_side(Move move) const noexcept {
    constexpr unsigned spare = sizeof(uint4) / sizeof(Unit), units = thread_vectors * spare;
    Unit* const place = dynamic_shared<Unit>() + warp_index() * warp_lanes * (units + spare) +
                        lane_index() + lane_index() / units * spare;
    auto const move_unit = [&](unsigned i) { move(place[i + i / units * spare], i); };
    if (rows_ == items * warp_lanes) {
#pragma unroll
      for (unsigned i = 0; i < units; ++i) move_unit(i * warp_lanes);
    } else {
#pragma unroll 1
      for (unsigned i = 0; lane_index() + i < rows_; i += warp_lanes) move_unit(i);
    }
  }

  scan_pass const& pass_;
  std::size_t first_;
  unsigned rows_;
  row_set heads_ = 0;
};

/// Hands out the tiles in order, so each one that is waited for is running.
struct tile_queue {
  unsigned long long* taken;  ///< Starts as zero.
  std::size_t tiles;
  unsigned tile_rows;
  unsigned ahead;  ///< Each tile prefetches the one so far after it.

  tile_queue(launcher const& device, scan_pass const& pass, unsigned tile_rows) noexcept
      : taken{},
        tiles{divide_up<std::size_t>(pass.rows, tile_rows)},
        tile_rows{tile_rows},
        ahead{static_cast<unsigned>(device.l2_bytes() / tune::scan_prefetch_fraction /
                                    (tile_rows * pass.values.width))} {}

  /// The whole block calls this, and passes a barrier before it calls again. Returns 0 at the end.
  __device__ __forceinline__ std::size_t take(scan_pass const& pass) const noexcept {
    __shared__ std::size_t next;
    if (threadIdx.x == 0) next = atomicAdd(taken, 1ULL) + 1;
    __syncthreads();
    std::size_t const index = next;
    if (threadIdx.x == 0 && index + ahead < tiles) prefetch(pass, index + ahead);
    return index <= tiles ? index : 0;
  }

 private:
  /// Starts a full tile on its way to L2. Every tile waits for the slowest load before it, and
  /// loads from L2 vary far less than those from memory.
  __device__ __forceinline__ void prefetch([[maybe_unused]] scan_pass const& pass,
                                           [[maybe_unused]] std::size_t index) const noexcept {
#if __CUDA_ARCH__ >= 900
    unsigned const bytes = tile_rows * pass.values.width;
    auto const start = reinterpret_cast<std::uintptr_t>(pass.values.data) + (index - 1) * bytes;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(start / 16 * 16), "r"(bytes));
#endif
  }
};

/// The counts of an accumulator that a scan adds to. With heads, the state serves only to carry the
/// last run into the next batch, so its counts say only which special values that run has met.
class scan_counts {
 public:
  __device__ __forceinline__ void add_rows(std::uint64_t present) noexcept {
    counts_[0] += __popcll(present);
  }

  __device__ __forceinline__ void add(scan_pass const& pass, special kind) noexcept {
    if (pass.heads != nullptr) return;
#pragma unroll
    for (int i = 1; i < 4; ++i) counts_[i] += static_cast<int>(kind) == i ? 1 : 0;
  }

  /// One thread calls this for the last tile.
  __device__ __forceinline__ static void leave(scan_pass const& pass, special_set met,
                                               std::uint64_t (&totals)[4]) noexcept {
    if (pass.heads == nullptr) return;
    for (int kind = 1; kind < 4; ++kind) totals[kind] = met >> kind & 1;
  }

  /// The whole block calls this at its end.
  __device__ __forceinline__ void finish(std::uint64_t (&totals)[4]) const noexcept {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      std::uint64_t const count = block_total(wide<1>{counts_[i]})[0];
      if (threadIdx.x == 0) atomic_add_word{}(totals + i, count);
    }
  }

 private:
  std::uint32_t counts_[4] = {};  ///< Of one thread, which has far fewer than 2^32 rows.
};

}  // namespace crossfoot::detail
