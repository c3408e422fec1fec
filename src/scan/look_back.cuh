// How the tiles of a single-pass scan learn the total of the tiles before them.
//
// This is Merrill and Garland's decoupled look-back. Tiles are taken in order from a counter, so
// every one that is waited for is running.
#pragma once

#include <crossfoot/accumulator/exact_sum.hpp>
#include <crossfoot/device/detail/block.cuh>

namespace crossfoot::detail {

/// The total of some rows since the last head among them. A `Sum` is some words with a `+`.
template <class Sum>
struct run_total {
  static constexpr unsigned has_head = 1;
  static constexpr int limbs = sizeof(Sum) / sizeof(std::uint64_t);

  Sum sum;         ///< Of the rows that are not special.
  unsigned flags;  ///< `has_head`, and the `special_set` of the other rows.

  [[nodiscard]] __device__ __forceinline__ bool headed() const noexcept {
    return (flags & has_head) != 0;
  }

  [[nodiscard]] __device__ __forceinline__ special_set met() const noexcept {
    return flags & ~has_head;
  }

  [[nodiscard]] __device__ __forceinline__ run_total of_lane(unsigned lane) const noexcept {
    return {__builtin_bit_cast(Sum, from_lane(__builtin_bit_cast(wide<limbs>, sum), lane)),
            __shfl_sync(all_lanes, flags, static_cast<int>(lane))};
  }

  [[nodiscard]] __device__ __forceinline__ run_total then(run_total const& later) const noexcept {
    return later.headed() ? later : run_total{sum + later.sum, flags | later.flags};
  }
};

/// Each of the first `Lanes` lanes gets the total of the lanes up to itself.
template <unsigned Lanes = warp_lanes, class Sum>
__device__ __forceinline__ run_total<Sum> warp_scan(run_total<Sum> x) noexcept {
#pragma unroll
  for (unsigned distance = 1; distance < Lanes; distance *= 2) {
    run_total<Sum> const below = x.of_lane(lane_index() - distance);
    if (lane_index() >= distance) x = below.then(x);
  }
  return x;
}

/// The most in a block.
inline constexpr unsigned scan_warps = 8;

/// What a thread learns from a scan of its block.
template <class Sum>
struct block_totals {
  run_total<Sum> before_thread;
  run_total<Sum> own;      ///< Of the block's rows.
  run_total<Sum> through;  ///< Those and all before them.
};

/// The whole block calls this, each thread with the total of its rows, and passes a barrier before
/// it calls again. The first warp calls `link(own)`, which returns the total before the block and
/// the total through it.
template <class Sum, class Link>
__device__ __forceinline__ block_totals<Sum> block_scan(run_total<Sum> const& mine,
                                                        Link link) noexcept {
  __shared__ run_total<Sum> of_warp[scan_warps], own, through;
  unsigned const lane = lane_index();
  run_total<Sum> const in_warp = warp_scan(mine);
  if (lane == warp_lanes - 1) of_warp[warp_index()] = in_warp;
  __syncthreads();
  if (warp_index() == 0) {
    run_total<Sum> const warps =
        warp_scan<scan_warps>(lane < blockDim.x / warp_lanes ? of_warp[lane] : run_total<Sum>{});
    run_total<Sum> const all = warps.of_lane(scan_warps - 1), earlier = warps.of_lane(lane - 1);
    auto const [before, after] = link(all);
    if (lane < scan_warps) of_warp[lane] = lane == 0 ? before : before.then(earlier);
    if (lane == 0) {
      own = all;
      through = after;
    }
  }
  __syncthreads();
  run_total<Sum> const earlier = in_warp.of_lane(lane - 1), before = of_warp[warp_index()];
  return {lane == 0 ? before : before.then(earlier), own, through};
}

template <class Sum>
struct linked_totals {
  run_total<Sum> before;
  run_total<Sum> through;
};

/// What tiles tell each other: first their own total, then the total through them. Tiles count from
/// 1, and the opening total stands for tile 0.
///
/// A total is cut into words that each carry its flags in their low byte. A reader that finds the
/// same flags in all of them has one whole total, so no fence is needed. The words start as zeros.
template <class Sum>
struct tile_chain {
  using total = run_total<Sum>;
  static constexpr int limbs = total::limbs, word_count = limbs + 1;
  static_assert(word_count % 2 == 0);

  std::uint64_t* words;  ///< Aligned to 16 bytes.

  /// Does a `block_scan` that looks back for the total before the tile. It passes on the total
  /// through the tile if `is_final(total)`, and otherwise leaves that to the caller.
  template <class IsFinal>
  __device__ __forceinline__ block_totals<Sum> scan(std::size_t tile, total const& mine,
                                                    IsFinal is_final) const noexcept {
    return block_scan(mine, [&](total const& own) {
      if (lane_index() == 0) publish(tile, own, own_known);
      total const before = look_back(tile), through = before.then(own);
      if (lane_index() == 0 && is_final(through)) pass_on(tile, through);
      return linked_totals<Sum>{before, through};
    });
  }

  /// One thread calls this, at most once for a tile. The total through a tile counts as having a
  /// head, since nothing before it is to be added.
  __device__ __forceinline__ void pass_on(std::size_t tile, total const& through) const noexcept {
    publish(tile, through, through_known | total::has_head);
  }

 private:
  static constexpr unsigned own_known = 16, through_known = 32, unknown = 64;

  __device__ __forceinline__ void publish(std::size_t tile, total const& known,
                                          unsigned stage) const noexcept {
    std::uint64_t volatile* const to = words + tile * word_count;
    auto const bits = __builtin_bit_cast(wide<limbs>, known.sum);
    std::uint64_t low_bytes = 0;
#pragma unroll
    for (int i = 0; i < limbs; ++i) {
      to[i] = (bits[i] & ~std::uint64_t{0xff}) | known.flags | stage;
      low_bytes |= (bits[i] & 0xff) << 8 * (i + 1);
    }
    to[limbs] = low_bytes | known.flags | stage;
  }

  [[nodiscard]] __device__ __forceinline__ wide<word_count> fetch(std::size_t tile) const noexcept {
    wide<word_count> found;
#pragma unroll
    for (int i = 0; i < word_count; i += 2) {
      asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(found.limb[i]), "=l"(found.limb[i + 1])
                   : "l"(words + tile * word_count + i));
    }
    return found;
  }

  /// The flags are `unknown` unless `found` holds a whole total.
  __device__ __forceinline__ static total unpack(wide<word_count> const& found) noexcept {
    unsigned const flags = found[limbs] & 0xff;
    bool whole = flags != 0;
    wide<limbs> bits;
#pragma unroll
    for (int i = 0; i < limbs; ++i) {
      whole &= (found[i] & 0xff) == flags;
      bits[i] = (found[i] & ~std::uint64_t{0xff}) | (found[limbs] >> 8 * (i + 1) & 0xff);
    }
    return {__builtin_bit_cast(Sum, bits), whole ? flags & (own_known - 1) : unknown};
  }

  /// Adds up the tiles before `tile`, back to the last that has a head. A warp calls this.
  __device__ __forceinline__ total look_back(std::size_t tile) const noexcept {
    total before{};
    for (auto first = static_cast<std::int64_t>(tile); !before.headed();) {
      first -= warp_lanes;
      total seen;
      for (unsigned awaited = 1; awaited != 0;) {
        seen = unpack(fetch(greater<std::int64_t>(first + lane_index(), 0)));
        int const last_head = 31 - __clz(__ballot_sync(all_lanes, seen.headed()) | 1);
        awaited = __ballot_sync(all_lanes, (seen.flags & unknown) != 0) >> last_head;
      }
      before = warp_scan(seen).of_lane(warp_lanes - 1).then(before);
    }
    return before;
  }
};

}  // namespace crossfoot::detail
