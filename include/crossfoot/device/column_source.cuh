// Rows in device memory, read 16 bytes at a time whatever their alignment.
#pragma once

#include <crossfoot/accumulator/bitmap.hpp>
#include <crossfoot/number/wide.hpp>

namespace crossfoot::detail {

/// A source of rows for `reduce_kernel`. Any source has these members.
template <class Storage>
struct column_source {
  using value_type = Storage;
  /// The consecutive rows that a lane reads at once.
  static constexpr int vector_rows = 16 / sizeof(Storage);

  void const* data;  ///< An int128 column may be aligned to only 8 bytes.
  bitmap validity;
  std::size_t rows;

  /// Tiles start this many rows before row 0, which aligns them with cache lines.
  [[nodiscard]] CROSSFOOT_INLINE std::size_t lead() const noexcept {
    return reinterpret_cast<std::uintptr_t>(data) % 128 / sizeof(Storage);
  }

  [[nodiscard]] __device__ __forceinline__ Storage load(std::size_t row) const noexcept {
    if constexpr (sizeof(Storage) == 16) {
      auto const* const limbs = static_cast<std::uint64_t const*>(data) + 2 * row;
      return to_int128(wide<2>{limbs[0], limbs[1]});
    } else {
      return static_cast<Storage const*>(data)[row];
    }
  }

  /// `row + lead()` is a multiple of `vector_rows`. The load is marked as read once, so that it
  /// does not push others out of the caches.
  __device__ __forceinline__ void load_vector(std::size_t row, Storage* values) const noexcept {
    if (sizeof(Storage) == 16 && reinterpret_cast<std::uintptr_t>(data) % 16 != 0) {
      values[0] = load(row);
      return;
    }
    auto const* const address = static_cast<char const*>(data) + row * sizeof(Storage);
    ulonglong2 const bytes = __ldcs(reinterpret_cast<ulonglong2 const*>(address));
    memcpy(values, &bytes, sizeof bytes);
  }
};

}  // namespace crossfoot::detail
