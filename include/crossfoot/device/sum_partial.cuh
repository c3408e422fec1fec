// A thread's share of an exact sum, for `reduce_kernel`.
#pragma once

#include <crossfoot/accumulator/exact_sum.hpp>
#include <crossfoot/device/atomic_word.cuh>
#include <crossfoot/device/block.cuh>

namespace crossfoot::detail {

/// Adds the block's `value` times 2^position to `total`, a word by each of the first threads.
template <int N, int Words>
__device__ __forceinline__ void add_block_value(exact_sum<Words>& total, wide<N> const& value,
                                                int position = 0) noexcept {
  wide<N> const sum = block_total(value);
  int const word = static_cast<int>(threadIdx.x);
  if (word < N) total.add_at(signed_digit(sum, word), position + 64 * word, atomic_add_word{});
}

__device__ __forceinline__ void add_block_count(std::uint64_t& total,
                                                std::uint64_t count) noexcept {
  count = block_total(wide<1>{count})[0];
  if (threadIdx.x == 0) atomic_add_word{}(&total, count);
}

/// Coefficients and integers add in registers, on one carry chain.
template <class Storage, bool Absolute>
class sum_partial {
 public:
  static constexpr int threads = 512;
  static constexpr int items = 64 / sizeof(Storage);
  static constexpr std::size_t shared_per_thread = 0;

  struct arguments {
    sum_state<Storage>* total;
    valid_range<Storage> range;
  };

  __device__ explicit sum_partial(arguments const& given) noexcept : given_{given} {}

  template <class Tile>
  __device__ __forceinline__ void add(Tile const& tile) noexcept {
    rows_ += __popc(tile.present);
    unsigned invalid = 0;
    wide<sizeof(Storage) / 8 + 1> sum{};
#pragma unroll
    for (Storage const value : tile.values) {
      auto const term = to_term(value, given_.range);
      invalid += term.kind != special::none ? 1 : 0;
      auto const addend = sign_extend<sizeof(Storage) / 8 + 1>(term.value);
      sum = sum + (Absolute ? magnitude(addend) : addend);
    }
    sum_ = sum_ + sign_extend<3>(sum);
    invalid_ += invalid;
  }

  __device__ void finish() noexcept {
    add_block_value(*given_.total, sum_);
    add_block_count(given_.total->counts[0], rows_);
    atomic_add_word{}(&given_.total->counts[static_cast<int>(special::undefined)], invalid_);
  }

 private:
  arguments given_;
  wide<3> sum_{};
  std::uint64_t rows_ = 0;
  std::uint64_t invalid_ = 0;
};

/// Each thread has digits for the whole exponent range in shared memory, in a bank of its own, so
/// speed does not depend on the data. A digit has spare bits instead of a carry.
template <binary_float Float, bool Absolute>
class sum_partial<Float, Absolute> {
  using traits = ieee<Float>;
  /// A float lands in one digit and a double in two.
  static constexpr bool split = sizeof(Float) == 8;
  static constexpr int digit_bits = split ? 52 : 16;
  static constexpr int digit_count = traits::max_position / digit_bits + (split ? 2 : 1);
  static constexpr int addend_bits = split ? 52 : 24 + 15;
  static_assert((traits::max_position + 1) / digit_bits == traits::max_position / digit_bits,
                "special values pass through the last digits");

 public:
  static constexpr int threads = split ? 512 : 256;
  static constexpr int items = 16;
  static constexpr std::size_t shared_per_thread = digit_count * sizeof(std::int64_t);

  struct arguments {
    sum_state<Float>* total;
    valid_range<Float> range;
  };

  __device__ explicit sum_partial(arguments const& given) noexcept : total_{*given.total} {
#pragma unroll
    for (int index = 0; index < digit_count; ++index) *digit(index, threadIdx.x) = 0;
  }

  template <class Tile>
  __device__ __forceinline__ void add(Tile const& tile) noexcept {
    rows_ += __popc(tile.present);
    int highest = 0;
#pragma unroll
    for (Float const value : tile.values) {
      float_parts const parts = split_float(value);
      add_parts(parts, parts.negative && !Absolute);
      highest = greater(highest, parts.position);
    }
    if (highest > traits::max_position) {
#pragma unroll
      for (Float const value : tile.values) {
        int const kind = static_cast<int>(take_back(value));
#pragma unroll
        for (int i = 0; i < 3; ++i) specials_[i] += kind == i + 1 ? 1 : 0;
      }
    }
    if (++tiles_ == tiles_with_room) flush();
  }

  __device__ void finish() noexcept {
    flush();
    add_block_count(total_.counts[0], rows_);
  }

 private:
  static constexpr int tiles_with_room = (1 << (63 - addend_bits)) / items - 1;

  __device__ __forceinline__ static std::int64_t* digit(unsigned index, unsigned thread) noexcept {
    return dynamic_shared<std::int64_t>() + index * blockDim.x + thread;
  }

  __device__ __forceinline__ static void add_parts(float_parts const& parts, bool negate) noexcept {
    unsigned const index = static_cast<unsigned>(parts.position) / digit_bits;
    unsigned const shift = static_cast<unsigned>(parts.position) - index * digit_bits;
    std::int64_t* const low = digit(index, threadIdx.x);
    if constexpr (split) {
      std::uint64_t const value = negate ? 0 - parts.significand : parts.significand;
      std::int64_t const high = low[blockDim.x];  // Read first, so that the two loads overlap.
      low[0] += static_cast<std::int64_t>(value << shift & ((std::uint64_t{1} << digit_bits) - 1));
      low[blockDim.x] = high + (static_cast<std::int64_t>(value) >> (digit_bits - shift));
    } else {
      int const size = static_cast<int>(parts.significand);
      // Left to itself, nvcc widens both factors first.
      asm("mad.wide.s32 %0, %1, %2, %0;"
          : "+l"(*low)
          : "r"(size), "r"((negate ? -1 : 1) * (1 << shift)));
    }
  }

  /// Special values are added as if they were finite, which keeps tests out of the main loop. This
  /// takes one back. It is out of line so that the main loop keeps nothing in registers for it.
  __device__ __noinline__ static special take_back(Float value) noexcept {
    float_parts const parts = split_float(value);
    if (parts.kind != special::none) add_parts(parts, Absolute || !parts.negative);
    return absolute_if(to_term(value), Absolute).kind;
  }

  /// Moves the block's digits to the total, a digit by each warp.
  __device__ __forceinline__ void flush() noexcept {
    __syncthreads();
    for (unsigned index = warp_index(); index < digit_count; index += blockDim.x / warp_lanes) {
      wide<2> sum{};
      for (unsigned thread = lane_index(); thread < blockDim.x; thread += warp_lanes) {
        sum = sum + to_wide(*digit(index, thread));
        *digit(index, thread) = 0;
      }
      if (__all_sync(all_lanes, is_zero(sum))) continue;
      sum = warp_total(sum);
      int const word = static_cast<int>(lane_index());
      if (word < 2) {
        total_.add_at(signed_digit(sum, word), index * digit_bits + 64 * word, atomic_add_word{});
      }
    }
    if (__syncthreads_or((specials_[0] | specials_[1] | specials_[2]) != 0)) {
#pragma unroll
      for (int i = 0; i < 3; ++i) {
        add_block_count(total_.counts[i + 1], specials_[i]);
        specials_[i] = 0;
      }
    }
    tiles_ = 0;
  }

  sum_state<Float>& total_;
  std::uint64_t rows_ = 0;
  unsigned specials_[3] = {};
  int tiles_ = 0;
};

}  // namespace crossfoot::detail
