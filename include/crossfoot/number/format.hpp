// A fixed-point type described at run time. The typed operations and the column algorithms both
// reduce to functions of coefficients and formats, so they cannot disagree.
#pragma once

#include <crossfoot/number/error.hpp>
#include <crossfoot/number/powers.hpp>

namespace crossfoot::detail {

/// The largest scale, of either sign, that a type of this radix may have.
CROSSFOOT_INLINE constexpr int max_scale(int radix) noexcept { return radix == 10 ? 76 : 128; }

/// The digits, in its radix, of a coefficient of `bytes` bytes.
CROSSFOOT_INLINE constexpr int digits_of(int radix, std::size_t bytes) noexcept {
  if (radix == 2) return static_cast<int>(8 * bytes - 1);
  return bytes == 4 ? 9 : bytes == 8 ? 18 : bytes == 16 ? max_digits : 2 * max_digits;
}

/// A value is its coefficient times radix^-scale.
struct format {
  int radix;
  int scale;
  int digits;  ///< At most 38, or 127 in radix 2.

  /// The largest coefficient.
  [[nodiscard]] CROSSFOOT_INLINE constexpr wide<2> limit() const noexcept {
    return (radix == 10 ? power_of_ten(digits) : wide<2>{1, 0} << digits) - wide<2>{1, 0};
  }
};

/// A coefficient, or why there is none.
struct outcome {
  int128 coefficient = 0;
  errc failure = errc::none;
};

/// Names a format in messages, as SQL does: "decimal(18, 2)".
inline std::string describe(format const& type) {
  if (type.radix == 2) return "binary_fixed(" + std::to_string(type.scale) + ")";
  return "decimal(" + std::to_string(type.digits) + ", " + std::to_string(type.scale) + ")";
}

/// Completes a sentence whose subject is the value that failed to become a `type`.
inline std::string explain(errc failure, format const& type) {
  switch (failure) {
    case errc::overflow:
      return "does not fit " + describe(type) + "; use a wider type or a smaller scale";
    case errc::inexact:
      return "is not exact in " + describe(type) + "; name a rounding or use a larger scale";
    case errc::division_by_zero:
      return "divides by zero";
    case errc::bad_text:
      return "is not a number such as -12.50 or 1.2e-9";
    default:
      return "is invalid, or comes from an invalid value";
  }
}

}  // namespace crossfoot::detail
