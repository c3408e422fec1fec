// How the tiles of a single-pass scan learn the total of the tiles before them.
//
// This is Merrill and Garland's decoupled look-back, but the whole block looks, a thread for each
// earlier tile. Tiles are taken in order from a counter, so every one that is waited for is
// running.
#pragma once

#include <crossfoot/device/block.cuh>

namespace crossfoot::detail {

/// The total of some rows since the last head among them.
template <int N>
struct run_total {
  static constexpr unsigned has_head = 4;
  static constexpr unsigned given_up = 8;  ///< A row could not be added, so `sum` means nothing.

  wide<N> sum{};
  unsigned flags = 0;

  [[nodiscard]] __device__ __forceinline__ run_total then(run_total const& later) const noexcept {
    return {(later.flags & has_head) != 0 ? later.sum : sum + later.sum, flags | later.flags};
  }
};

/// Each lane gets the total of the lanes up to itself.
template <int N>
__device__ __forceinline__ run_total<N> warp_scan(run_total<N> const& x) noexcept {
  unsigned const up_to_here = ~0U >> (31 - lane_index());
  unsigned const heads = __ballot_sync(all_lanes, (x.flags & x.has_head) != 0) & up_to_here;
  unsigned const given_up = __ballot_sync(all_lanes, (x.flags & x.given_up) != 0) & up_to_here;
  return {warp_prefix(x.sum, heads != 0 ? 31 - __clz(heads) : 0),
          (heads != 0 ? x.has_head : 0) | (given_up != 0 ? x.given_up : 0)};
}

/// Returns the total of the threads before this one, and sets `all` to that of the block.
template <int N>
__device__ __forceinline__ run_total<N> block_scan(run_total<N> const& x,
                                                   run_total<N>& all) noexcept {
  __shared__ wide<N> sums[warp_lanes];
  __shared__ unsigned flags[warp_lanes];
  run_total<N> const through = warp_scan(x);
  __syncthreads();  // An earlier call may still be reading.
  if (lane_index() == warp_lanes - 1) {
    sums[warp_index()] = through.sum;
    flags[warp_index()] = through.flags;
  }
  __syncthreads();
  run_total<N> before;
  all = {};
  for (unsigned warp = 0; warp < blockDim.x / warp_lanes; ++warp) {
    if (warp == warp_index()) before = all;
    all = all.then({sums[warp], flags[warp]});
  }
  run_total<N> const in_warp{from_lane(through.sum, lane_index() - 1),
                             __shfl_up_sync(all_lanes, through.flags, 1)};
  return lane_index() == 0 ? before : before.then(in_warp);
}

/// What tiles tell each other. `states` starts as zeros.
template <int N>
struct tile_chain {
  unsigned* states;
  wide<N>* sums;  ///< Two for each tile: its own total, and the total through it.

  /// The whole block calls this with its tile's total, and gets the total before that tile.
  __device__ __forceinline__ run_total<N> link(std::size_t tile, run_total<N> const& own,
                                               run_total<N> const& opening) const noexcept {
    __shared__ unsigned nearest;
    if (threadIdx.x == 0) publish(tile, own, own_known);
    run_total<N> before;
    for (std::size_t end = tile;; end -= blockDim.x) {
      // Later threads look at later tiles. The place before tile 0 holds the opening total.
      std::size_t const back = blockDim.x - threadIdx.x;
      if (threadIdx.x == 0) nearest = 0;
      __syncthreads();
      unsigned const state = back <= end ? wait_for(end - back) : prefix_known;
      unsigned const complete = __ballot_sync(all_lanes, (state & prefix_known) != 0);
      if (complete >> lane_index() == 1) atomicMax(&nearest, threadIdx.x + 1);
      __syncthreads();
      unsigned const from = nearest;
      run_total<N> seen;
      if (threadIdx.x + 1 >= from) seen = back <= end ? read(end - back, state) : opening;
      run_total<N> window;
      block_scan(seen, window);
      before = window.then(before);
      if (from != 0) break;
    }
    if (threadIdx.x == 0) publish(tile, before.then(own), prefix_known);
    return before;
  }

 private:
  static constexpr unsigned own_known = 1;
  static constexpr unsigned prefix_known = 2;

  __device__ __forceinline__ void publish(std::size_t tile, run_total<N> const& total,
                                          unsigned known) const noexcept {
    sums[2 * tile + known / 2] = total.sum;
    asm volatile("st.release.gpu.u32 [%0], %1;"
                 :
                 : "l"(states + tile), "r"(known | total.flags)
                 : "memory");
  }

  [[nodiscard]] __device__ __forceinline__ unsigned wait_for(std::size_t tile) const noexcept {
    unsigned state = 0;
    while (state == 0)
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(state) : "l"(states + tile) : "memory");
    return state;
  }

  [[nodiscard]] __device__ __forceinline__ run_total<N> read(std::size_t tile,
                                                             unsigned state) const noexcept {
    return {sums[2 * tile + (state & prefix_known) / 2], state & ~(own_known | prefix_known)};
  }
};

}  // namespace crossfoot::detail
