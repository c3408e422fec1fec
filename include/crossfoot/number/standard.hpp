// Streams, hashing, limits and `std::format` for the fixed-point type.
#pragma once

#include <crossfoot/number/formatter.hpp>

#include <iosfwd>
#include <limits>
#include <version>

#ifdef __cpp_lib_format
#include <format>

template <class Coefficient, int Radix, int Scale>
struct std::formatter<crossfoot::fixed<Coefficient, Radix, Scale>>
    : crossfoot::detail::fixed_formatter<crossfoot::fixed<Coefficient, Radix, Scale>,
                                         std::format_error> {};
#endif

namespace crossfoot {

/// Writes `to_string(value)`, so it throws for the invalid value.
template <class Traits, detail::fixed_point T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, T value) {
  return out << to_string(value);
}

}  // namespace crossfoot

template <class Coefficient, int Radix, int Scale>
struct std::hash<crossfoot::fixed<Coefficient, Radix, Scale>> {
  CROSSFOOT_HOST_DEVICE constexpr std::size_t operator()(
      crossfoot::fixed<Coefficient, Radix, Scale> value) const noexcept {
    // All invalid values are equal, so they hash alike.
    auto const bits =
        crossfoot::detail::to_wide((value.valid() ? value : value.invalid()).coefficient());
    auto const mix = [](std::uint64_t word) {
      auto const product = crossfoot::detail::multiply_add(word, 0x9e3779b97f4a7c15);
      return product[0] ^ product[1];
    };
    return mix(bits[0] + mix(bits[1] + 1));
  }
};

/// `min()` is the lowest value, as for an integer. `quiet_NaN()` is the invalid value, but it does
/// not compare as a NaN does, so `has_quiet_NaN` is false.
template <class Coefficient, int Radix, int Scale>
struct std::numeric_limits<crossfoot::fixed<Coefficient, Radix, Scale>> {
 private:
  using type = crossfoot::fixed<Coefficient, Radix, Scale>;
  static constexpr crossfoot::int128 limit =
      crossfoot::detail::to_int128(crossfoot::detail::format_of<type>().limit());

 public:
  static constexpr bool is_specialized = true, is_signed = true, is_exact = true, is_bounded = true;
  static constexpr bool is_integer = Scale <= 0, is_modulo = false, is_iec559 = false;
  static constexpr bool has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false;
  static constexpr bool has_denorm_loss = false, traps = false, tinyness_before = false;
  static constexpr float_denorm_style has_denorm = numeric_limits<int>::has_denorm;
  static constexpr float_round_style round_style = round_indeterminate;
  static constexpr int radix = Radix, digits = type::digits;
  static constexpr int digits10 = Radix == 10 ? digits : 38,
                       max_digits10 = Radix == 10 ? digits : 40;
  static constexpr int min_exponent = 0, min_exponent10 = 0, max_exponent = 0, max_exponent10 = 0;

  CROSSFOOT_HOST_DEVICE static constexpr type max() noexcept {
    return type::from_coefficient(limit);
  }
  CROSSFOOT_HOST_DEVICE static constexpr type lowest() noexcept {
    return type::from_coefficient(-limit);
  }
  CROSSFOOT_HOST_DEVICE static constexpr type min() noexcept { return lowest(); }
  /// One in the last place.
  CROSSFOOT_HOST_DEVICE static constexpr type epsilon() noexcept {
    return type::from_coefficient(1);
  }
  CROSSFOOT_HOST_DEVICE static constexpr type denorm_min() noexcept { return epsilon(); }
  CROSSFOOT_HOST_DEVICE static constexpr type round_error() noexcept { return epsilon(); }
  CROSSFOOT_HOST_DEVICE static constexpr type quiet_NaN() noexcept { return type::invalid(); }
  CROSSFOOT_HOST_DEVICE static constexpr type signaling_NaN() noexcept { return type::invalid(); }
  CROSSFOOT_HOST_DEVICE static constexpr type infinity() noexcept { return type::invalid(); }
};
