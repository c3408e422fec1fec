// The exact steps of a float scan, for a tile where a `bounded_sum` is not enough. The whole block
// calls each of them.
#pragma once

#include "scan/digit_chain.cuh"
#include "scan/tile.cuh"

namespace crossfoot::detail {

/// The shared memory of these steps, which follows that of the rows.
template <binary_float Float>
struct exact_space {
  /// With so many copies of each digit, at most two lanes of a warp add to one bank.
  static constexpr unsigned copies = 16;

  std::uint32_t digits[digit_chain<Float>::digit_count][copies];
  unsigned last_head_thread;
  sum_state<Float> before;   ///< The tile. Like the next, it has no counts.
  sum_state<Float> through;  ///< The tile.

  [[nodiscard]] __device__ __forceinline__ static exact_space& get() noexcept {
    return *reinterpret_cast<exact_space*>(dynamic_shared<char>() +
                                           blockDim.x * tile_bytes_per_thread);
  }
};

/// Publishes the exact total of the tile's finite rows since its last head.
template <binary_float Float, class Slot>
__device__ __noinline__ void publish_exactly(scan_tile<Float, Slot> const tile, std::size_t index,
                                             digit_chain<Float> const chain) noexcept {
  // Clear the digits, and find the first thread whose rows count.
  auto& space = exact_space<Float>::get();
  for (unsigned i = threadIdx.x; i < chain.digit_count * space.copies; i += blockDim.x)
    space.digits[i / space.copies][i % space.copies] = 0;
  if (threadIdx.x == 0) space.last_head_thread = 0;
  bool const has_head = __syncthreads_or(tile.has_head()) != 0;
  if (tile.has_head()) atomicMax(&space.last_head_thread, threadIdx.x);
  __syncthreads();

  // Add the rows.
  unsigned const first = threadIdx.x >= space.last_head_thread ? tile.last_head() : tile.items;
  tile.template walk<false>([&](unsigned item, Float value, Slot&) {
    if (item < first) return;
    constexpr int touched = digits_touched<std::uint32_t, term_t<Float>>;
    auto const cut = cut_term<std::uint32_t, touched>(to_term(value));
    add_digits(&space.digits[cut.first][threadIdx.x % space.copies], space.copies,
               chain.digit_count - cut.first, cut.digits, atomic_add_word{});
  });
  __syncthreads();

  // Add up the copies of each digit.
  for (unsigned digit = threadIdx.x; digit < chain.digit_count; digit += blockDim.x) {
    std::int64_t sum = 0;
    for (unsigned i = 0; i < space.copies; ++i)
      sum += static_cast<std::int32_t>(space.digits[digit][(digit + i) % space.copies]);
    chain.publish(index, digit, sum, has_head);
  }
}

/// Sets `before` and `through` of the `exact_space`, once the tile's own total is published.
template <binary_float Float>
__device__ __noinline__ void link_exactly(std::size_t index,
                                          digit_chain<Float> const chain) noexcept {
  auto& space = exact_space<Float>::get();
  for (unsigned word = threadIdx.x; word < space.before.word_count; word += blockDim.x)
    space.before.words[word] = space.through.words[word] = 0;
  __syncthreads();
  for (unsigned digit = threadIdx.x; digit < chain.digit_count; digit += blockDim.x) {
    auto const [before, through] = chain.link(index, digit);
    space.before.add_at(before, digit * chain.digit_bits, atomic_add_word{});
    space.through.add_at(through, digit * chain.digit_bits, atomic_add_word{});
  }
  __syncthreads();
}

/// Loads the tile again, and puts each row's result in its slot. It follows `link_exactly`. `met`
/// has the special values before this thread's rows.
template <binary_float Float, class Slot>
__device__ __noinline__ void walk_exactly(scan_pass const& pass, scan_tile<Float, Slot> tile,
                                          special_set met) noexcept {
  // Total this thread's rows. The first thread also brings in the total before the tile.
  tile.load();
  sum_state<Float> mine, before;
  if (threadIdx.x == 0) {
    for (int word = 0; word < before.word_count; ++word) {
      before.words[word] = exact_space<Float>::get().before.words[word];
      if (!tile.has_head()) mine.words[word] = before.words[word];
    }
  }
#pragma unroll 1
  for (unsigned item = tile.last_head(); item < tile.items; ++item)
    mine.add_value(to_term(tile.value(item)));

  // Scan those totals, one word at a time. Most words are zero in all of them.
  using word_total = run_total<wide<2>>;
#pragma unroll 1
  for (int word = 0; word < mine.word_count; ++word) {
    auto const digit = static_cast<std::int64_t>(mine.words[word]);
    if (__syncthreads_or(digit != 0) == 0) continue;
    word_total const own{to_wide(digit), tile.has_head() ? word_total::has_head : 0};
    auto const unlinked = [](word_total const&) { return linked_totals<wide<2>>{}; };
    before.add_wide_at(block_scan(own, unlinked).before_thread.sum, 64 * word);
  }

  // Walk the rows with a whole accumulator.
  for (int kind = 1; kind < 4; ++kind) before.counts[kind] = met >> kind & 1;
  running_sum<Float> sum{before};
  row_range const rows = tile.own_rows();
#pragma unroll 1
  for (unsigned item = 0; item < rows.last - rows.first; ++item)
    tile.slot(item) = static_cast<Slot>(scan_float(pass, rows.first + item, tile.value(item), sum));
}

}  // namespace crossfoot::detail
