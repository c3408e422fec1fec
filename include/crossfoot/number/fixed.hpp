// The fixed-point type: construction, validity and text.
#pragma once

#include <crossfoot/number/conversion.hpp>
#include <crossfoot/number/parse.hpp>
#include <crossfoot/number/print.hpp>

#include <concepts>
#include <string_view>

namespace crossfoot {
namespace detail {

template <class T>
concept integer = (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) ||
                  std::is_same_v<T, int128>;

// A compiler prints these names when it refuses a deleted function.
struct use_parse_from_double_or_from_shortest_to_convert_a_float {};
struct use_to_double_or_to_float {};
struct use_divide_with_a_scale_and_a_rounding {};
struct use_multiply_with_a_scale_and_a_rounding {};
struct use_rescale_with_a_rounding_to_drop_digits_or_change_radix {};

template <class...>
inline constexpr bool never = false;

template <class... Operands>
CROSSFOOT_INLINE constexpr void lossy_step_without_a_mode() noexcept {
  static_assert(never<Operands...>,
                "crossfoot: this step may round, so its last argument is a rounding, such as "
                "rounding::half_even or rounding::exact");
}

/// The start of `text` in quotes, for a message. Control characters become spaces.
inline std::string quote_start(std::string_view text) {
  constexpr std::size_t shown = 80;
  std::string result = "\"";
  for (char const c : text.substr(0, shown))
    result += static_cast<unsigned char>(c) < ' ' || c == 0x7f ? ' ' : c;
  return result + (text.size() > shown ? "...\"" : "\"");
}

[[noreturn]] inline void throw_parse_error(std::string_view text, errc failure, format const& to) {
  throw error{failure, "parse: " + quote_start(text) + " " + explain(failure, to)};
}

}  // namespace detail

/// coefficient * Radix^-Scale. Use it through the aliases below.
///
/// An operation that fails gives the invalid value, on host and device alike. It spreads through
/// arithmetic as NaN does, but equals itself and sorts first.
template <class Coefficient, int Radix, int Scale>
class fixed {
  static_assert(Radix == 10 || (Radix == 2 && std::is_same_v<Coefficient, int128>));
  static_assert(Scale >= -detail::max_scale(Radix) && Scale <= detail::max_scale(Radix),
                "crossfoot: a scale lies in [-76, 76], or in [-128, 128] for binary_fixed");

 public:
  using coefficient_type = Coefficient;
  static constexpr int radix = Radix;
  static constexpr int scale = Scale;
  static constexpr int digits = detail::digits_of(Radix, sizeof(Coefficient));

  /// Zero.
  constexpr fixed() noexcept = default;

  /// Invalid if the type cannot hold `whole` exactly.
  template <detail::integer Integer>
  CROSSFOOT_HOST_DEVICE explicit constexpr fixed(Integer whole) noexcept {
    detail::truncated<2> size{detail::magnitude(int128{whole})};
    size.scale(Radix, Scale);
    bool const fits = !size.overflowed && !size.inexact && !detail::is_negative(size.whole);
    int128 const value = detail::to_int128(detail::negate_if(size.whole, int128{whole} < 0));
    *this = fits ? from_coefficient(value) : invalid();
  }

  /// From another width, or from a smaller scale. Implicit if every value fits; otherwise a value
  /// that does not fit becomes invalid.
  template <class Other, int OtherScale>
  requires(OtherScale <= Scale) CROSSFOOT_HOST_DEVICE explicit(
      detail::digits_of(Radix, sizeof(Other)) - OtherScale >
      digits - Scale) constexpr fixed(fixed<Other, Radix, OtherScale> other) noexcept {
    detail::format const from{Radix, OtherScale, other.digits};
    *this = other.valid() ? of(detail::convert(other.coefficient(), from, {Radix, Scale, digits},
                                               rounding::exact))
                          : invalid();
  }

  template <std::floating_point Float>
  fixed(Float, detail::use_parse_from_double_or_from_shortest_to_convert_a_float = {}) = delete;

  template <class Other, int OtherRadix, int OtherScale,
            class = detail::use_rescale_with_a_rounding_to_drop_digits_or_change_radix>
  requires(OtherRadix != Radix || OtherScale > Scale) fixed(fixed<Other, OtherRadix, OtherScale>)
  = delete;

  template <std::floating_point Float, class = detail::use_to_double_or_to_float>
  explicit operator Float() const = delete;

  /// Invalid if `coefficient` has more digits than the type.
  template <detail::integer Integer>
  [[nodiscard]] CROSSFOOT_INLINE static constexpr fixed from_coefficient(
      Integer coefficient) noexcept {
    fixed value;
    value.coefficient_ = holds(coefficient) ? static_cast<Coefficient>(coefficient) : lowest_bits;
    return value;
  }

  /// The most negative coefficient.
  [[nodiscard]] CROSSFOOT_INLINE static constexpr fixed invalid() noexcept {
    return from_coefficient(lowest_bits);
  }

  /// Reads text such as "-19.99", ".5" or "1.2E-9", with any number of digits and no spaces.
  /// Throws if it is no number, does not fit, or needs a rounding that `mode` refuses.
  [[nodiscard]] static constexpr fixed parse(std::string_view text,
                                             rounding mode = rounding::exact) {
    constexpr detail::format type{Radix, Scale, digits};
    auto const result = detail::parse(text.data(), text.data() + text.size(), type, mode);
    if (result.failure != errc::none) detail::throw_parse_error(text, result.failure, type);
    return from_coefficient(result.coefficient);
  }

  /// Rounds the binary value of a `double` or `float`: 2.675 is a little less than it looks.
  /// Invalid for NaN and infinities.
  template <detail::binary_float Float>
  [[nodiscard]] CROSSFOOT_INLINE static constexpr fixed from_double(Float value,
                                                                    rounding mode) noexcept {
    return of(detail::from_float(value, {Radix, Scale, digits}, mode));
  }

  /// Rounds the fewest digits that read back as this `double` or `float`: 2.675 is 2.675.
  template <detail::binary_float Float>
  [[nodiscard]] CROSSFOOT_INLINE static constexpr fixed from_shortest(Float value,
                                                                      rounding mode) noexcept {
    return of(detail::from_shortest(value, {Radix, Scale, digits}, mode));
  }

  // Without a mode, these get a message that says so.
  template <class Float>
  CROSSFOOT_INLINE static constexpr fixed from_double(Float) noexcept {
    detail::lossy_step_without_a_mode<Float>();
    return {};
  }

  template <class Float>
  CROSSFOOT_INLINE static constexpr fixed from_shortest(Float value) noexcept {
    return from_double(value);
  }

  [[nodiscard]] CROSSFOOT_INLINE constexpr Coefficient coefficient() const noexcept {
    return coefficient_;
  }

  /// False for the invalid value, and for bytes from elsewhere that exceed the type's digits.
  [[nodiscard]] CROSSFOOT_INLINE constexpr bool valid() const noexcept {
    return holds(coefficient_);
  }

 private:
  static constexpr int128 limit = detail::to_int128(detail::format{Radix, Scale, digits}.limit());
  static constexpr auto lowest_bits =
      static_cast<Coefficient>(~detail::uint128{0} << (8 * sizeof(Coefficient) - 1));

  CROSSFOOT_INLINE static constexpr bool holds(int128 coefficient) noexcept {
    constexpr auto bias = static_cast<detail::uint128>(limit);
    return static_cast<detail::uint128>(coefficient) + bias <= 2 * bias;
  }

  CROSSFOOT_INLINE static constexpr fixed of(detail::outcome const& result) noexcept {
    return result.failure == errc::none ? from_coefficient(result.coefficient) : invalid();
  }

  Coefficient coefficient_ = 0;
};

/// 38 digits, `Scale` of them after the point, in the bytes of Arrow's and cuDF's decimal128.
template <int Scale>
using decimal = fixed<int128, 10, Scale>;

/// 18 digits. Narrow storage: sums and products widen to `decimal`.
template <int Scale>
using decimal64 = fixed<std::int64_t, 10, Scale>;

/// 9 digits. Narrow storage: sums and products widen to `decimal`.
template <int Scale>
using decimal32 = fixed<std::int32_t, 10, Scale>;

/// A sign and 127 bits, `Bits` of them after the binary point.
template <int Bits>
using binary_fixed = fixed<int128, 2, Bits>;

namespace detail {

template <class T>
inline constexpr bool is_fixed = false;

template <class Coefficient, int Radix, int Scale>
inline constexpr bool is_fixed<fixed<Coefficient, Radix, Scale>> = true;

template <class T>
concept fixed_point = is_fixed<T>;

template <fixed_point T>
CROSSFOOT_INLINE constexpr format format_of() noexcept {
  return {T::radix, T::scale, T::digits};
}

template <fixed_point T>
CROSSFOOT_INLINE constexpr T from_outcome(outcome const& result) noexcept {
  return result.failure == errc::none ? T::from_coefficient(result.coefficient) : T::invalid();
}

[[noreturn]] inline void throw_invalid(char const* operation, format const& type) {
  throw error{errc::invalid_value,
              std::string{operation} + ": this " + describe(type) +
                  " is the invalid value, left by an overflow, a division by zero or a refused "
                  "rounding; test valid() after the step that can fail"};
}

}  // namespace detail

/// Every digit, in plain notation: "-0.50". Throws for the invalid value.
template <detail::fixed_point T>
[[nodiscard]] std::string to_string(T value) {
  if (!value.valid()) detail::throw_invalid("to_string", detail::format_of<T>());
  return detail::print(detail::to_wide(value.coefficient()), detail::format_of<T>());
}

}  // namespace crossfoot
