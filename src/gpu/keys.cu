// Looking up and comparing keys on the device.
#include <crossfoot/device/warp.cuh>

#include "gpu/gpu_backend.hpp"

namespace crossfoot::detail {
namespace {

constexpr int key_threads = 256;

__device__ __forceinline__ std::size_t grid_warp() {
  return (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp_lanes;
}
__device__ __forceinline__ std::size_t grid_warps() {
  return std::size_t{gridDim.x} * blockDim.x / warp_lanes;
}

constexpr int find_items = 4;

/// Looks up rows [first, last), and lists those with no id. Any launch of whole warps
/// works. `Plain` says that there are no nulls and no parents.
template <class Bits, bool Plain>
__global__ void __launch_bounds__(key_threads)
    find_kernel(key_table table, key_rows rows, std::size_t first, std::size_t last,
                miss_list misses) {
  if (Plain) {
    rows.parents = nullptr;
    rows.keys.validity = {};
  }
  constexpr unsigned tile = find_items * warp_lanes;
  for (std::size_t row = first + grid_warp() * tile + lane_index(); row < last;
       row += grid_warps() * tile) {
    // Items past the end repeat the thread's first row, which keeps the loads free of branches.
    unsigned const left = static_cast<unsigned>(last - row);
    auto const row_of = [&](int i) { return row + (i * warp_lanes < left ? i * warp_lanes : 0); };
    Bits bits[find_items];
    key_slot keys[find_items];
    key_slot held[find_items];
    std::uint32_t slots[find_items];
#pragma unroll
    for (int i = 0; i < find_items; ++i)
      bits[i] = __ldcs(static_cast<Bits const*>(rows.keys.data) + row_of(i));
#pragma unroll
    for (int i = 0; i < find_items; ++i) {
      keys[i] = rows.key(row_of(i), bits[i]);
      slots[i] = table.home(keys[i]);
      held[i] = table.read(slots[i]);
    }
    // The items probe in step, so that their further reads overlap too.
    for (bool searching = true; searching;) {
      bool blocked[find_items];
      searching = false;
#pragma unroll
      for (int i = 0; i < find_items; ++i) searching |= blocked[i] = held[i].blocks(keys[i]);
#pragma unroll
      for (int i = 0; i < find_items; ++i) {
        if (blocked[i]) held[i] = table.read(slots[i] = table.after(slots[i]));
      }
    }
#pragma unroll
    for (int i = 0; i < find_items; ++i) {
      if (i * warp_lanes >= left) continue;
      rows.store_id(row_of(i), held[i].state - 1);
      if (held[i].state != key_slot::empty) continue;
      if (row_of(i) != first && rows.key(row_of(i) - 1).same_key(keys[i])) {
        raise_to(misses.repeats, 1);
        continue;
      }
      std::uint32_t const at = fetch_add(misses.count, 1);
      if (at < misses.capacity) misses.rows[at] = static_cast<std::uint32_t>(row_of(i));
    }
  }
}

constexpr int head_words = 16;

/// Any launch of whole warps works. A warp takes `head_words` words at a time.
template <class Bits>
__global__ void __launch_bounds__(key_threads)
    heads_kernel(input_ref keys, std::size_t rows, std::uint32_t* heads) {
  constexpr unsigned tile = head_words * warp_lanes;
  for (std::size_t start = grid_warp() * tile; start < rows; start += grid_warps() * tile) {
    bool starts[head_words];
    if (start != 0 && rows - start >= tile && !keys.validity.has_nulls()) {
      Bits const* const mine = static_cast<Bits const*>(keys.data) + start + lane_index();
      Bits bits[head_words + 1] = {lane_index() == warp_lanes - 1 ? *(mine - warp_lanes) : 0};
#pragma unroll
      for (int i = 0; i < head_words; ++i) bits[i + 1] = __ldcs(mine + i * warp_lanes);
#pragma unroll
      for (int i = 0; i < head_words; ++i) {
        // The last lane hands lane 0 its key from the 32 rows before.
        Bits const handed = lane_index() == warp_lanes - 1 ? bits[i] : bits[i + 1];
        starts[i] = bits[i + 1] != __shfl_sync(all_lanes, handed, lane_index() + warp_lanes - 1);
      }
    } else {
#pragma unroll
      for (int i = 0; i < head_words; ++i) {
        std::size_t const row = start + i * warp_lanes + lane_index();
        starts[i] = row != 0 && row < rows && starts_run(keys, row);
      }
    }
    std::uint32_t word = 0;
#pragma unroll
    for (unsigned i = 0; i < head_words; ++i) {
      std::uint32_t const bits = __ballot_sync(all_lanes, starts[i]);
      if (lane_index() == i) word = bits;
    }
    if (word != 0) atomicOr(heads + start / warp_lanes + lane_index(), word);
  }
}

}  // namespace

void gpu_backend::find_keys(key_table const& table, key_rows const& rows, std::size_t first,
                            std::size_t count, miss_list const& misses) {
  auto const scope = enter();
  bool const plain = rows.parents == nullptr && !rows.keys.validity.has_nulls();
  auto* const kernel =
      rows.keys.width == 8
          ? (plain ? find_kernel<std::uint64_t, true> : find_kernel<std::uint64_t, false>)
          : (plain ? find_kernel<std::uint32_t, true> : find_kernel<std::uint32_t, false>);
  unsigned const threads = device_.threads(key_threads);
  device_.launch(
      kernel,
      device_.fill_device(kernel, divide_up<std::size_t>(count, threads * find_items), threads, 0),
      table, rows, first, first + count, misses);
}

void gpu_backend::mark_heads(input_ref const& keys, std::size_t rows, std::uint32_t* heads) {
  auto const scope = enter();
  auto* const kernel = keys.width == 8 ? heads_kernel<std::uint64_t> : heads_kernel<std::uint32_t>;
  unsigned const threads = device_.threads(key_threads);
  device_.launch(
      kernel,
      device_.fill_device(kernel, divide_up<std::size_t>(rows, threads * head_words), threads, 0),
      keys, rows, heads);
}

}  // namespace crossfoot::detail
