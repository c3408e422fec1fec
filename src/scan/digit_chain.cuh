// The exact totals of the tiles of a float scan. Every tile records its own, and only the few that
// need the exact total before them look back for it.
#pragma once

#include <crossfoot/accumulator/exact_sum.hpp>
#include <crossfoot/device/detail/atomic_word.cuh>

namespace crossfoot::detail {

/// A total is a row of signed digits, whose place values lie 32 bits apart. They never carry, so
/// each digit is a scan of its own: one word holds it and says whether it is known, and no fence is
/// needed. A tile adds less than 2^36 to a digit, so the 62 bits last for 2^25 tiles.
///
/// Tiles count from 1, and the opening total stands for tile 0. The words start as zeros.
template <binary_float Float>
struct digit_chain {
  static constexpr int digit_bits = 32;
  static constexpr unsigned digit_count = 2 * sum_state<Float>::word_count;
  static constexpr std::size_t max_tiles = std::size_t{1} << 25;

  std::uint64_t* words;

  [[nodiscard]] __device__ __forceinline__ static std::int64_t digit_of(
      sum_state<Float> const& total, unsigned digit) noexcept {
    auto const word = static_cast<std::int64_t>(total.words[digit / 2]);
    return digit % 2 == 0 ? word & 0xffffffff : word >> digit_bits;
  }

  /// `x` is a finite sum of `Float`s.
  [[nodiscard]] __device__ __forceinline__ static std::int64_t digit_of(double x,
                                                                        unsigned digit) noexcept {
    float_parts const parts = split_float(x);
    int const shift = parts.position + ieee<double>::unit - ieee<Float>::unit -
                      static_cast<int>(digit) * digit_bits;
    if (shift <= -64 || shift >= digit_bits) return 0;
    std::int64_t const size = static_cast<std::uint32_t>(shift < 0 ? parts.significand >> -shift
                                                                   : parts.significand << shift);
    return parts.negative ? -size : size;
  }

  /// `is_whole` says that nothing before the tile is to be added.
  __device__ __forceinline__ void publish(std::size_t tile, unsigned digit, std::int64_t value,
                                          bool is_whole) const noexcept {
    std::uint64_t volatile* const to = words + tile * digit_count + digit;
    *to = static_cast<std::uint64_t>(value) << flag_bits | known | (is_whole ? whole : 0);
  }

  struct linked_digits {
    std::int64_t before;
    std::int64_t through;
  };

  /// Looks back for a digit of the total before a tile, and passes on that of the total through it.
  /// The calling thread has published the tile's own.
  __device__ __forceinline__ linked_digits link(std::size_t tile, unsigned digit) const noexcept {
    std::uint64_t const own = peek(words + tile * digit_count + digit);
    std::int64_t const before = look_back(tile, digit);
    std::int64_t const through = value_of(own) + ((own & whole) != 0 ? 0 : before);
    publish(tile, digit, through, true);
    return {before, through};
  }

 private:
  static constexpr int flag_bits = 2;
  static constexpr std::uint64_t known = 1, whole = 2;
  static constexpr int loads_in_flight = 16;

  __device__ __forceinline__ static std::int64_t value_of(std::uint64_t word) noexcept {
    return static_cast<std::int64_t>(word) >> flag_bits;
  }

  __device__ __forceinline__ std::int64_t look_back(std::size_t tile,
                                                    unsigned digit) const noexcept {
    std::int64_t sum = 0;
    for (auto next = static_cast<std::int64_t>(tile) - 1;;) {
      std::uint64_t found[loads_in_flight];
#pragma unroll
      for (int i = 0; i < loads_in_flight; ++i)
        found[i] = peek(words + greater<std::int64_t>(next - i, 0) * digit_count + digit);
#pragma unroll
      for (std::uint64_t const word : found) {
        if (word == 0) break;  // The next round starts with this tile.
        sum += value_of(word);
        if ((word & whole) != 0) return sum;
        --next;
      }
    }
  }
};

}  // namespace crossfoot::detail
