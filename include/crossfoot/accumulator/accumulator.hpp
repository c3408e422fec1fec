// The exact, mergeable running total.
#pragma once

#include <crossfoot/accumulator/exact_sum.hpp>

#include <limits>

namespace crossfoot {
namespace detail {

/// Lets kernels and algorithms reach an accumulator's state.
struct access {
  template <class Accumulator>
  CROSSFOOT_INLINE static constexpr auto& state(Accumulator& accumulator) noexcept {
    return accumulator.state_;
  }
};

template <class From, class To>
concept lossy_as = std::is_arithmetic_v<From> && std::is_arithmetic_v<To> &&
    (std::numeric_limits<From>::digits > std::numeric_limits<To>::digits ||
     (std::is_floating_point_v<From> && std::is_integral_v<To>));

template <class From, class To>
concept exact_as = std::is_convertible_v<From, To> && !lossy_as<From, To>;

template <class To, class From>
CROSSFOOT_INLINE constexpr To exactly(From const& value) noexcept {
  static_assert(exact_as<From, To>, "crossfoot: converting this value to the sum's type may round");
  if constexpr (std::is_same_v<From, float> && std::is_same_v<To, double>) {
    // A cast would drop a subnormal under flush-to-zero.
    float_parts const parts = split_float(value);
    if (parts.kind != special::none) return special_float<double>(parts.kind);
    return round_to_float<double>(truncated<1>{{parts.significand}},
                                  parts.position + ieee<float>::unit, parts.negative);
  } else {
    return value;
  }
}

/// The signed sum of fixed-point terms, whatever its size.
template <int Words>
CROSSFOOT_INLINE constexpr wide<Words + 1> signed_total(total_value<Words> const& total) noexcept {
  return negate_if(total.template whole<Words + 1>(), total.negative);
}

/// The sum as a `Fixed` of its own scale, which is invalid if a term was or if it does not fit.
template <class Fixed, int Words>
CROSSFOOT_INLINE constexpr Fixed fixed_total(total_value<Words> const& total) noexcept {
  if (total.kind != special::none) return Fixed::invalid();
  return from_outcome<Fixed>(narrow(signed_total(total), format_of<Fixed>().limit()));
}

}  // namespace detail

/// The exact sum of up to 2^64 - 1 values of `T`: a fixed-point type, a signed integer of 32 or 64
/// bits, `float` or `double`.
///
/// No partial sum rounds or overflows, so the state depends only on which values went in, not on
/// their order or on how states were merged. It is trivially copyable, and zero bytes are empty.
template <class T>
class accumulator {
  static_assert(detail::summable<T>,
                "crossfoot: accumulator takes a fixed-point type, int32, int64, float or double");

 public:
  using value_type = T;
  /// `T` for floats; otherwise 128 bits at the scale of `T`.
  using total_type = typename detail::element<T>::total;

  CROSSFOOT_HOST_DEVICE constexpr accumulator& operator+=(T value) noexcept {
    state_.add_row(detail::term_of(value));
    return *this;
  }

  /// Adds -value, which counts as a row.
  CROSSFOOT_HOST_DEVICE constexpr accumulator& operator-=(T value) noexcept {
    state_.add_row(detail::negate_if(detail::term_of(value), true));
    return *this;
  }

  CROSSFOOT_HOST_DEVICE constexpr accumulator& operator+=(accumulator const& other) noexcept {
    state_.merge(other.state_);
    return *this;
  }

  /// Adds the negation of each of `other`'s rows.
  CROSSFOOT_HOST_DEVICE constexpr accumulator& operator-=(accumulator const& other) noexcept {
    state_.merge(other.state_, true);
    return *this;
  }

  template <std::same_as<float> Float>
  requires std::same_as<T, double> CROSSFOOT_HOST_DEVICE constexpr accumulator& operator+=(
      Float value) noexcept {
    return *this += detail::exactly<T>(value);
  }

  template <std::same_as<float> Float>
  requires std::same_as<T, double> CROSSFOOT_HOST_DEVICE constexpr accumulator& operator-=(
      Float value) noexcept {
    return *this -= detail::exactly<T>(value);
  }

  /// A conversion that could change the value would make the total inexact.
  template <detail::lossy_as<T> Other>
  void operator+=(Other) = delete;
  template <detail::lossy_as<T> Other>
  void operator-=(Other) = delete;

  /// The total as `Result`.
  ///
  /// Floats round once, to nearest even, to `float` or `double`. An exact zero is +0; a NaN, or
  /// infinities of both signs, give NaN. Other totals are exact in any width of the same scale, and
  /// invalid if they do not fit it or if an input was invalid.
  template <class Result = total_type>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Result total() const noexcept {
    auto const sum = state_.value();
    if constexpr (detail::binary_float<T>) {
      static_assert(detail::binary_float<Result>,
                    "crossfoot: a float total is a float or a double");
      return sum.template to_float<Result>(detail::ieee<T>::unit);
    } else {
      static_assert(std::is_same_v<typename detail::element<Result>::total, total_type> &&
                        detail::fixed_point<Result>,
                    "crossfoot: a total keeps its scale; rescale it with a rounding");
      return detail::fixed_total<Result>(sum);
    }
  }

  /// All rows, with those that the four counts below cover.
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t count() const noexcept {
    return state_.counts[0];
  }
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t invalid_count() const noexcept {
    return detail::binary_float<T> ? 0 : count_of(detail::special::undefined);
  }
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t nan_count() const noexcept {
    return detail::binary_float<T> ? count_of(detail::special::undefined) : 0;
  }
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t positive_infinity_count()
      const noexcept {
    return count_of(detail::special::plus_infinity);
  }
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t negative_infinity_count()
      const noexcept {
    return count_of(detail::special::minus_infinity);
  }

  /// Equal exact sums and equal counts.
  [[nodiscard]] CROSSFOOT_HOST_DEVICE friend constexpr bool operator==(
      accumulator const& a, accumulator const& b) noexcept {
    bool equal = true;
    for (int i = 0; i < 4; ++i) equal &= a.state_.counts[i] == b.state_.counts[i];
    for (int i = 0; i < state::word_count; ++i) equal &= a.state_.words[i] == b.state_.words[i];
    return equal;
  }

 private:
  friend detail::access;
  using state = detail::sum_state<typename detail::element<T>::storage>;

  [[nodiscard]] CROSSFOOT_INLINE constexpr std::uint64_t count_of(
      detail::special kind) const noexcept {
    return state_.counts[static_cast<int>(kind)];
  }

  state state_;
};

/// The exact total of fixed-point or integer values, however many digits it has.
/// Throws if an input was invalid.
template <class T>
[[nodiscard]] std::string to_string(accumulator<T> const& sum) {
  static_assert(!detail::binary_float<T>, "crossfoot: print total() of a float accumulator");
  constexpr auto type = detail::format_of<typename accumulator<T>::total_type>();
  if (sum.invalid_count() != 0) {
    throw error{errc::invalid_value, "to_string: the total has no value, because " +
                                         std::to_string(sum.invalid_count()) +
                                         " of its inputs were invalid"};
  }
  return detail::print(detail::signed_total(detail::access::state(sum).value()), type);
}

}  // namespace crossfoot
