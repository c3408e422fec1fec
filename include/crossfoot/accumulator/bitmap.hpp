// Arrow's validity bitmaps: bit i, counted from the low end of byte 0, is set if row i has a value.
#pragma once

#include <crossfoot/number/config.hpp>

namespace crossfoot::detail {

/// Without bytes, every row has a value.
struct bitmap {
  std::uint8_t const* bytes = nullptr;
  std::size_t offset = 0;

  [[nodiscard]] CROSSFOOT_INLINE constexpr bool has_nulls() const noexcept {
    return bytes != nullptr;
  }

  [[nodiscard]] CROSSFOOT_INLINE constexpr bool operator[](std::size_t row) const noexcept {
    return !has_nulls() || bits(row, 1) != 0;
  }

  /// The bits of up to 8 rows. Reads only bytes that those rows lie in; there must be bytes.
  [[nodiscard]] CROSSFOOT_INLINE constexpr unsigned bits(std::size_t row,
                                                         unsigned count) const noexcept {
    std::size_t const first = offset + row;
    unsigned const pair = bytes[first / 8] | unsigned{bytes[(first + count - 1) / 8]} << 8;
    return pair >> first % 8 & ((1U << count) - 1);
  }
};

}  // namespace crossfoot::detail
