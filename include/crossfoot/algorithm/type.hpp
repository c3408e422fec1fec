// The type of a column, known at run time.
#pragma once

#include <crossfoot/accumulator/term.hpp>

namespace crossfoot {

enum class type_id : std::uint8_t {
  int32,
  int64,
  uint32,  ///< Keys and ids only.
  uint64,  ///< Keys and ids only.
  float32,
  float64,
  decimal32,
  decimal64,
  decimal128,
  decimal256,  ///< Results only: 76 digits, in the bytes of Arrow's decimal256.
  binary_fixed,
};

class type {
 public:
  static constexpr type int32() noexcept { return {type_id::int32, 0}; }
  static constexpr type int64() noexcept { return {type_id::int64, 0}; }
  static constexpr type uint32() noexcept { return {type_id::uint32, 0}; }
  static constexpr type uint64() noexcept { return {type_id::uint64, 0}; }
  static constexpr type float32() noexcept { return {type_id::float32, 0}; }
  static constexpr type float64() noexcept { return {type_id::float64, 0}; }

  // These throw if the scale lies outside [-76, 76], or [-128, 128] in radix 2.
  static constexpr type decimal32(int scale) { return scaled(type_id::decimal32, scale); }
  static constexpr type decimal64(int scale) { return scaled(type_id::decimal64, scale); }
  static constexpr type decimal128(int scale) { return scaled(type_id::decimal128, scale); }
  static constexpr type decimal256(int scale) { return scaled(type_id::decimal256, scale); }
  static constexpr type binary_fixed(int bits) { return scaled(type_id::binary_fixed, bits); }

  template <class T>
  static constexpr type of() noexcept {
    if constexpr (detail::fixed_point<T>) {
      if (T::radix == 2) return binary_fixed(T::scale);
      if (sizeof(T) == 16) return decimal128(T::scale);
      return sizeof(T) == 8 ? decimal64(T::scale) : decimal32(T::scale);
    } else if constexpr (detail::binary_float<T>) {
      return sizeof(T) == 8 ? float64() : float32();
    } else {
      static_assert(
          std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
          "crossfoot: a column holds fixed-point values, floats or 32- or 64-bit integers");
      if (std::is_signed_v<T>) return sizeof(T) == 8 ? int64() : int32();
      return sizeof(T) == 8 ? uint64() : uint32();
    }
  }

  [[nodiscard]] constexpr type_id id() const noexcept { return id_; }
  /// 0 for integers and floats.
  [[nodiscard]] constexpr int scale() const noexcept { return scale_; }

  /// The same fixed-point type at another scale.
  [[nodiscard]] constexpr type with_scale(int scale) const {
    return id_ >= type_id::decimal32 ? scaled(id_, scale) : *this;
  }

  /// The bytes of one value.
  [[nodiscard]] constexpr std::size_t size() const noexcept {
    constexpr std::size_t sizes[] = {4, 8, 4, 8, 4, 8, 4, 8, 16, 32, 16};
    return sizes[static_cast<int>(id_)];
  }

  friend constexpr bool operator==(type, type) noexcept = default;

 private:
  constexpr type(type_id id, int scale) noexcept : id_{id}, scale_{scale} {}

  static constexpr type scaled(type_id id, int scale) {
    int const most = detail::max_scale(id == type_id::binary_fixed ? 2 : 10);
    if (scale < -most || scale > most) throw_bad_scale(scale, most);
    return {id, scale};
  }

  [[noreturn]] static void throw_bad_scale(int scale, int most);

  type_id id_;
  int scale_;
};

/// "int64", "float32", "decimal(38, 2)".
[[nodiscard]] std::string to_string(type of);

}  // namespace crossfoot
