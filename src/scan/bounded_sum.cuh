// A sum of doubles that is known to about 100 bits, with strict bounds on the rest.
//
// Every operation names its rounding and keeps subnormals, so no compiler flag changes a bit.
#pragma once

#include <crossfoot/accumulator/exact_sum.hpp>

#include "core/device_floats.cuh"

namespace crossfoot::detail {

/// The exact sum lies in [lead + lower, lead + upper]. If a step overflows or adds a special value,
/// both bounds become NaN and stay so, and every test below fails.
struct bounded_sum {
  double lead;  ///< Never -0, since a sum starts from +0.
  double lower;
  double upper;

  /// The sum of the words of an accumulator.
  template <binary_float Float>
  [[nodiscard]] __device__ static bounded_sum of(sum_state<Float> const& exact) noexcept {
    bounded_sum sum{};
    for (int i = exact.word_count; i-- > 0;) {
      std::uint64_t const word = exact.words[i];
      if (word == 0) continue;
      int const exponent = 64 * i + ieee<Float>::unit;
      sum.add(scalbn(static_cast<double>(static_cast<std::int32_t>(word >> 32)), exponent + 32));
      sum.add(scalbn(static_cast<double>(static_cast<std::uint32_t>(word)), exponent));
    }
    return sum;
  }

  /// This is Knuth's TwoSum: `lost` is exactly what the new `lead` lacks.
  __device__ __forceinline__ void add(double x) noexcept {
    double const sum = __dadd_rn(lead, x);
    double const x_part = __dsub_rn(sum, lead), lead_part = __dsub_rn(sum, x_part);
    double const lost = __dadd_rn(__dsub_rn(lead, lead_part), __dsub_rn(x, x_part));
    lead = sum;
    lower = __dadd_rd(lower, lost);
    upper = __dadd_ru(upper, lost);
  }

  [[nodiscard]] __device__ __forceinline__ bounded_sum
  operator+(bounded_sum const& other) const noexcept {
    bounded_sum sum{lead, __dadd_rd(lower, other.lower), __dadd_ru(upper, other.upper)};
    sum.add(other.lead);
    return sum;
  }

  /// Whether the sum is `lead + lower`.
  [[nodiscard]] __device__ __forceinline__ bool is_exact() const noexcept { return lower == upper; }

  /// Whether the bounds are so close that they leave the rounding of about one such sum in 2^25
  /// open. They drift that far apart only where large values have cancelled.
  [[nodiscard]] __device__ __forceinline__ bool is_tight() const noexcept {
    return __dsub_ru(upper, lower) <= fabs(__dadd_rn(lead, lower)) * 0x1p-78;
  }

  /// Rounding never reverses an order, so if both bounds round to one value, the exact sum does
  /// too. Returns whether they do, and then `result` is that value.
  __device__ __forceinline__ bool round_to(double& result) const noexcept {
    result = __dadd_rn(lead, upper);
    return result == __dadd_rn(lead, lower);
  }

  __device__ __forceinline__ bool round_to(float& result) const noexcept {
    // Rounding down gives -0 for an exact zero, and adding +0 undoes that.
    double const least = __dadd_rn(__dadd_rd(lead, lower), 0.0), most = __dadd_ru(lead, upper);
    result = nearest_float(most);
    return (least <= most) & (to_bits(result) == to_bits(nearest_float(least)));
  }
};

}  // namespace crossfoot::detail
