// One side of a matrix product, as jobs see it.
//
// Each line has a window of bits. The values inside it are multiplied as integers, by a BLAS. An
// outlier is a value that does not fit the window, a NaN or an infinity. The BLAS sees a tiny one
// cut off at the window's lowest bit, and a zero for any other. What that leaves out is added
// product by product, and only to the cells whose rounding it could change.
#pragma once

#include "core/device_hints.hpp"
#include "matrix/lines.hpp"

namespace crossfoot::detail {

/// ±size × 2^position. Floats count in the units of a double.
struct factor {
  wide<2> size{};
  int position = 0;
  bool negative = false;
  special kind = special::none;
  /// All its bits lie below this position. It is 0 for zero, and past any window if it is special.
  int end = 0;

  /// As much of the value as `special_product` needs.
  [[nodiscard]] CROSSFOOT_INLINE float_term sign_term() const noexcept {
    return {negate_if(wide<1>{size[0]}, negative), 0, kind};
  }
};

/// The values of a line are surveyed, and its outliers listed, in segments of this many.
inline constexpr std::size_t segment_length = 64;

/// A bit for each place of a segment.
struct listed_segment {
  std::size_t first;
  std::uint64_t outliers;
  std::uint64_t gaps;  ///< Nulls, and NaNs that are skipped.
};

/// The bits [lowest, end) that some finite values have among them.
struct alignas(4) bit_span {
  static constexpr std::int16_t none = 0x7fff;

  std::int16_t lowest = none;
  std::int16_t end = 0;

  [[nodiscard]] CROSSFOOT_INLINE bool is_empty() const noexcept { return lowest == none; }

  CROSSFOOT_INLINE void cover(int from, int to) noexcept {
    lowest = static_cast<std::int16_t>(lesser<int>(lowest, from));
    end = static_cast<std::int16_t>(greater<int>(end, to));
  }
};

struct line_span {
  bit_span all;  ///< [0, 0) if all values are zero.
  /// A window that cannot hold `all` ends here, above all but a few of the values. For fixed-point
  /// values it is 0, so that their windows start at bit 0.
  int usual_end;
  std::uint32_t tiny = 0;   ///< The outliers that are only cut off.
  std::uint32_t large = 0;  ///< All other outliers.
};

struct operand_ref {
  lines_ref values;
  std::size_t lines = 0;
  std::size_t length = 0;
  std::size_t segments = 0;  ///< Of a line.
  bool skip_nan = false;     ///< Only for floats.
  int width = 0;             ///< Of every window.
  line_span const* spans = nullptr;
  /// For each segment of each line, and for the end, the entries of `listed` before it.
  std::uint32_t const* listed_before = nullptr;
  listed_segment const* listed = nullptr;

  /// Whether neighbours in a line lie closer in memory than neighbouring lines.
  [[nodiscard]] CROSSFOOT_INLINE bool lies_along() const noexcept {
    return greater(values.step, -values.step) <= greater(values.stride, -values.stride);
  }

  [[nodiscard]] CROSSFOOT_INLINE std::size_t cell(std::size_t line,
                                                  std::size_t place) const noexcept {
    return values.origin + line * values.stride + place * values.step;
  }

  /// Sets `x` and returns true, unless the cell is a gap. A float gets an odd size.
  CROSSFOOT_INLINE bool read(std::size_t cell, factor& x) const noexcept {
    input_ref const& cells = values.cells;
    if (!cells.validity[cell]) return false;
    if (!cells.floating) {
      x = to_factor(cells.coefficient(cell));
      return true;
    }
    x = cells.width == 8 ? to_factor(load_row<double>(cells.data, cell))
                         : to_factor(load_row<float>(cells.data, cell));
    int const zeros = trailing_zeros(x.size[0]) & 63;
    x.size[0] >>= zeros;
    x.position += zeros;
    return !is_skipped(x);
  }

  /// Calls `use(i, whether it is no gap, value)` for the `Count` places of a line from `first` on.
  /// A gap has a size of zero, and a place past the end is zero. All loads start before any is
  /// needed.
  template <int Count, class Use>
  CROSSFOOT_INLINE void read_run(std::size_t line, std::size_t first,
                                 Use const& use) const noexcept {
    input_ref const& cells = values.cells;
    int const count =
        line < lines && first < length ? lesser<std::size_t>(length - first, Count) : 0;
    std::size_t const start = cell(line, first);
    unsigned present = (1U << count) - 1;
    for (int i = 0; cells.validity.has_nulls() && i < count; ++i)
      present ^= (cells.validity.bits(start + i * values.step, 1) ^ 1) << i;
    auto const read_as = [&](auto zero) {
      using storage = decltype(zero);
      storage loaded[Count];
      std::size_t at = start;
      CROSSFOOT_UNROLL
      for (int i = 0; i < Count; ++i) {
        loaded[i] = present >> i & 1 ? load_row<storage>(cells.data, at) : zero;
        step_on(at, values.step);
      }
      CROSSFOOT_UNROLL
      for (int i = 0; i < Count; ++i) {
        factor const x = to_factor(loaded[i]);
        use(i, i >= count || (present >> i & 1 && !is_skipped(x)), x);
      }
    };
    if (cells.floating) return cells.width == 8 ? read_as(double{}) : read_as(float{});
    if (cells.width == 16) return read_as(int128{});
    return cells.width == 8 ? read_as(std::int64_t{}) : read_as(std::int32_t{});
  }

  /// The position of a float's lowest set bit, and 0 for other values. The size is not zero.
  [[nodiscard]] CROSSFOOT_INLINE int lowest(factor const& x) const noexcept {
    return values.cells.floating ? x.position + trailing_zeros(x.size[0]) : 0;
  }

  /// The lowest bit of a line's window.
  [[nodiscard]] CROSSFOOT_INLINE int base(std::size_t line) const noexcept {
    return greater<int>(spans[line].usual_end - width, spans[line].all.lowest);
  }

  [[nodiscard]] CROSSFOOT_INLINE bool is_large(factor const& x, int base) const noexcept {
    return x.end > base + width;
  }

  [[nodiscard]] CROSSFOOT_INLINE bool is_outlier(factor const& x, int base) const noexcept {
    return is_large(x, base) || (!is_zero(x.size) && lowest(x) < base);
  }

  /// What the BLAS sees of a value, at the position `base`.
  [[nodiscard]] CROSSFOOT_INLINE factor in_window(factor const& x, int base) const noexcept {
    // Only a float has a position, and it has one limb.
    int const shift = x.position - base;
    wide<2> const size = values.cells.floating
                             ? wide<2>{shifted(x.size[0], shift), shifted(x.size[0], shift - 64)}
                             : x.size;
    return {is_large(x, base) ? wide<2>{} : size, base, x.negative};
  }

  [[nodiscard]] CROSSFOOT_INLINE bool is_listed(std::size_t line) const noexcept {
    return listed_before[line * segments] != listed_before[(line + 1) * segments];
  }

  /// Calls `use(place)` for each outlier of a line, or for each gap.
  template <class Use>
  CROSSFOOT_INLINE void for_each(std::uint64_t listed_segment::*which, std::size_t line,
                                 Use const& use) const noexcept {
    std::uint32_t const end = listed_before[(line + 1) * segments];
    for (std::uint32_t entry = listed_before[line * segments]; entry < end; ++entry) {
      for (std::uint64_t bits = listed[entry].*which; bits != 0; bits &= bits - 1)
        use(listed[entry].first + trailing_zeros(bits));
    }
  }

 private:
  template <binary_float Float>
  CROSSFOOT_INLINE static factor to_factor(Float value) noexcept {
    float_parts const parts = split_float(value);
    int const position = parts.position + ieee<Float>::unit - ieee<double>::unit;
    if (parts.kind != special::none)
      return {{}, position, parts.negative, parts.kind, bit_span::none};
    return {{parts.significand},
            position,
            parts.negative,
            special::none,
            parts.significand != 0 ? position + ieee<Float>::fraction_bits + 1 : 0};
  }

  /// The invalid value is undefined.
  template <integer Storage>
  CROSSFOOT_INLINE factor to_factor(Storage bits) const noexcept {
    int128 const value = values.cells.zero_extend ? int128(unsigned_t<Storage>(bits)) : bits;
    if (!values.cells.range.holds(value)) return {{}, 0, false, special::undefined, bit_span::none};
    return {magnitude(value), 0, value < 0, special::none, bit_width(magnitude(value))};
  }

  [[nodiscard]] CROSSFOOT_INLINE bool is_skipped(factor const& x) const noexcept {
    return skip_nan && x.kind == special::undefined;
  }

  /// The low word of x × 2^shift, rounded down, for any shift.
  CROSSFOOT_INLINE static std::uint64_t shifted(std::uint64_t x, int shift) noexcept {
#ifdef __CUDA_ARCH__
    // A GPU's shifts give zero from 64 on, and a negative count is a huge one.
    std::uint64_t left, right;
    asm("shl.b64 %0, %2, %3;\n\tshr.u64 %1, %2, %4;"
        : "=&l"(left), "=l"(right)
        : "l"(x), "r"(shift), "r"(-shift));
    return left | right;
#else
    std::uint64_t const moved = shift < 0 ? x >> (-shift & 63) : x << (shift & 63);
    return shift > -64 && shift < 64 ? moved : 0;
#endif
  }
};

}  // namespace crossfoot::detail
