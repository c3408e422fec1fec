// Exact sums of a few doubles of similar size, in digits that are doubles too. Where a GPU has fast
// doubles, this takes far fewer instructions than shifting each value into an integer.
#pragma once

#include <crossfoot/number/ieee.hpp>

#include "core/device_floats.cuh"

namespace crossfoot::detail {

/// Whether this GPU adds doubles at half its rate for floats. The others take 32 or 64 times as
/// long.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
inline constexpr bool has_fast_doubles = true;
#else
inline constexpr bool has_fast_doubles = false;
#endif

/// Digit i counts units of 2^(unit + i * digit_bits). It is held as 1.5 * 2^52 such units more than
/// its value, so an addition rounds to whole units, and what that drops goes to the digit below.
///
/// An addend has at most 2^45 units, which is half a unit of the digit above. So `room` of them
/// move a digit by at most 2^51 units, and its last place keeps its value.
template <int Count>
class double_digits {
 public:
  static constexpr int count = Count, digit_bits = 46, room = 64;
  /// A value has at most 2^bits of the lowest units.
  static constexpr int bits = Count * digit_bits - 1;
  /// The units for which every digit is a normal double.
  static constexpr int least_unit = ieee<double>::unit,
                       most_unit = 1022 - ieee<double>::fraction_bits - (Count - 1) * digit_bits;

  __device__ __forceinline__ explicit double_digits(int unit) noexcept : unit_{unit} {
#pragma unroll
    for (int i = 0; i < Count; ++i) digits_[i] = from_bits<double>(zero(i));
  }

  /// `x` has at most 2^45 units of digit `High`, and is a whole number of those of digit `Low`.
  template <int High = Count - 1, int Low = 0>
  __device__ __forceinline__ void add(double x) noexcept {
#pragma unroll
    for (int i = High; i > Low; --i) {
      double const sum = __dadd_rn(digits_[i], x);
      x = __dsub_rn(x, __dsub_rn(sum, digits_[i]));
      digits_[i] = sum;
    }
    digits_[Low] = __dadd_rn(digits_[Low], x);
  }

  [[nodiscard]] __device__ __forceinline__ std::int64_t operator[](int i) const noexcept {
    return static_cast<std::int64_t>(to_bits(digits_[i]) - zero(i));
  }

  [[nodiscard]] __device__ __forceinline__ int unit(int i) const noexcept {
    return unit_ + i * digit_bits;
  }

 private:
  [[nodiscard]] __device__ __forceinline__ std::uint64_t zero(int i) const noexcept {
    auto const field = static_cast<std::uint64_t>(unit(i) - ieee<double>::unit + 1);
    return field << ieee<double>::fraction_bits | ieee<double>::hidden_bit / 2;
  }

  int unit_;
  double digits_[Count];
};

/// The exponent fields of some floats that are not zero.
template <binary_float Float>
class exponent_range {
 public:
  __device__ __forceinline__ void add(Float x) noexcept {
    // The word has no sign, and is zero only for a zero, which then wraps around and is never
    // least.
    std::uint32_t word = static_cast<std::uint32_t>(to_bits(x) >> (8 * sizeof x - 32)) << 1;
    if (sizeof x == 8) word |= lesser(static_cast<std::uint32_t>(to_bits(x)), 1U);
    most_ = greater(most_, word);
    below_least_ = lesser(below_least_, word - 1);
  }

  /// With no such float, `highest` is 0 and `lowest` is the field of the special values.
  [[nodiscard]] __device__ __forceinline__ int highest() const noexcept { return most_ >> shift; }
  /// This is one too low if the least float is a power of two.
  [[nodiscard]] __device__ __forceinline__ int lowest() const noexcept {
    return below_least_ >> shift;
  }

 private:
  static constexpr int shift = ieee<Float>::fraction_bits % 32 + 1;

  std::uint32_t most_ = 0;
  std::uint32_t below_least_ = ~0U;
};

}  // namespace crossfoot::detail
