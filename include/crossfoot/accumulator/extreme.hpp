// The order behind minimum and maximum.
#pragma once

#include <crossfoot/accumulator/term.hpp>

namespace crossfoot::detail {

/// A value's bits, sign-extended, and its row. Zero bytes mean that there is none.
struct extreme_row {
  wide<2> bits{};
  std::uint64_t row_after = 0;  ///< The row's index plus one.
};

/// What a search of some rows found.
struct extreme_report {
  extreme_row best;
  bool valid = true;  ///< No value was invalid.
};

/// Maps the bits of values to signed keys of which the least wins. -0 is below +0, and a NaN
/// wins both ways.
template <class Bits>
struct extreme_order {
  Bits size_mask = 0;  ///< The bits of a float but for its sign; zero for other types.
  Bits infinity = 0;
  Bits flip = 0;  ///< All ones for the maximum.

  /// `float_bytes` is 4 or 8, or 0 if the values are no floats.
  [[nodiscard]] static constexpr extreme_order of(std::size_t float_bytes, bool maximum) noexcept {
    auto const pick = [&](auto narrow, auto wide) {
      return static_cast<Bits>(float_bytes == 0 ? 0 : float_bytes == 4 ? narrow : wide);
    };
    return {pick(ieee<float>::sign_bit - 1, ieee<double>::sign_bit - 1),
            pick(ieee<float>::infinity, ieee<double>::infinity), maximum ? Bits{-1} : Bits{0}};
  }

  [[nodiscard]] CROSSFOOT_INLINE constexpr bool is_nan(Bits bits) const noexcept {
    return (bits & size_mask) > infinity;
  }

  [[nodiscard]] CROSSFOOT_INLINE constexpr Bits key(Bits bits) const noexcept {
    constexpr int top = 8 * sizeof(Bits) - 1;
    if (is_nan(bits)) return static_cast<Bits>(unsigned_t<Bits>{1} << top);
    return bits ^ (bits >> top & size_mask) ^ flip;
  }

  /// A tie goes to the lower row.
  [[nodiscard]] CROSSFOOT_INLINE constexpr bool beats(extreme_row const& a,
                                                      extreme_row const& b) const noexcept {
    if (a.row_after == 0 || b.row_after == 0) return a.row_after != 0;
    Bits const left = key(static_cast<Bits>(to_int128(a.bits)));
    Bits const right = key(static_cast<Bits>(to_int128(b.bits)));
    return left < right || (left == right && a.row_after < b.row_after);
  }
};

template <class Reports>
constexpr extreme_report best_report(Reports const& reports,
                                     extreme_order<int128> const& order) noexcept {
  extreme_report all;
  for (extreme_report const& part : reports) {
    all = {order.beats(part.best, all.best) ? part.best : all.best, all.valid && part.valid};
  }
  return all;
}

}  // namespace crossfoot::detail
