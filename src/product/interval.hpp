// Bounds of 63 bits on a size. They take a few registers where the exact value takes hundreds of
// bytes, and in nearly all cases both round to the same float, which is then the right one.
#pragma once

#include "core/column_ref.hpp"

namespace crossfoot::detail {

/// The size lies between low × 2^exponent and high × 2^exponent. By default nothing is known.
struct interval {
  std::uint64_t low = 1;
  std::uint64_t high = 0;
  int exponent = 0;

  [[nodiscard]] CROSSFOOT_INLINE bool is_known() const noexcept { return low <= high; }

  /// Around size × 2^exponent. An inexact size has 63 bits or more.
  template <int N>
  [[nodiscard]] CROSSFOOT_INLINE static interval of(truncated<N> const& size,
                                                    int exponent) noexcept {
    int const width = bit_width(size.whole);
    wide<N> aligned = size.whole << (64 * N - greater(width, 1));
    std::uint64_t const top = aligned[N - 1] >> 1;
    aligned[N - 1] &= 1;
    return {top, top + (size.inexact || !is_zero(aligned) ? 1 : 0), exponent + width - 63};
  }

  /// Reaches count × 2^position further each way. Unknown if that comes near zero.
  [[nodiscard]] CROSSFOOT_INLINE interval widened(std::uint64_t count,
                                                  int position) const noexcept {
    if (count == 0) return *this;
    int const shift = position - exponent;
    if (!is_known() || high == 0 || shift + bit_width(wide<1>{count}) > 60) return {};
    std::uint64_t const reach = shift >= 0 ? count << shift : (count >> lesser(-shift, 63)) + 1;
    return {low - reach, high + reach, exponent};
  }

  [[nodiscard]] CROSSFOOT_INLINE interval times(interval const& other) const noexcept {
    if (!is_known() || !other.is_known()) return {};
    wide<2> const least = multiply_add(low, other.low), most = multiply_add(high, other.high);
    int const shift = greater(bit_width(most) - 63, 0);
    return {(least >> shift)[0], (most >> shift)[0] + (shift != 0 ? 1 : 0),
            exponent + other.exponent + shift};
  }

  /// Writes the signed size times 2^unit to a column of floats, if the bounds settle its rounding.
  /// Rounding never reverses an order, so all that lies between them rounds as both do.
  CROSSFOOT_INLINE bool store(output_ref const& out, std::size_t row, int unit,
                              bool negative) const noexcept {
    if (!is_known()) return false;
    return out.width == 8 ? store_as<double>(out, row, unit, negative)
                          : store_as<float>(out, row, unit, negative);
  }

 private:
  template <class Float>
  CROSSFOOT_INLINE bool store_as(output_ref const& out, std::size_t row, int unit,
                                 bool negative) const noexcept {
    auto const rounded = [&](std::uint64_t bound) {
      return to_bits(round_to_float<Float>(truncated<1>{{bound}}, exponent + unit, negative));
    };
    auto const bits = rounded(low);
    out.put(row, bits);
    return bits == rounded(high);
  }
};

}  // namespace crossfoot::detail
