// The exact, mergeable state behind a mean, a variance and a standard error.
#pragma once

#include <crossfoot/accumulator/accumulator.hpp>
#include <crossfoot/accumulator/moment_ratio.hpp>

namespace crossfoot {

/// The exact sum and sum of squares of up to 2^64 - 1 values of `T`, which is a type that an
/// `accumulator` takes. Like one, it is trivially copyable, and zero bytes are empty.
///
/// Each statistic is its exact value, rounded once to the nearest `Result`: a `float` or a
/// `double`. It is NaN if there are too few values, or if one was NaN or invalid. An infinity makes
/// the mean infinite, and the others NaN.
template <class T>
class moments {
  static_assert(detail::summable<T>,
                "crossfoot: moments takes a fixed-point type, int32, int64, float or double");
  using term_type = decltype(detail::widen(detail::term_of(T{})));

 public:
  template <detail::exact_as<T> Value>
  CROSSFOOT_HOST_DEVICE constexpr moments& operator+=(Value value) noexcept {
    state_.add_row(detail::widen(detail::term_of(detail::exactly<T>(value))));
    return *this;
  }

  CROSSFOOT_HOST_DEVICE constexpr moments& operator+=(moments const& other) noexcept {
    state_.merge(other.state_);
    return *this;
  }

  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t count() const noexcept {
    return state_.sum.counts[0];
  }

  template <detail::binary_float Result = double>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Result mean() const noexcept {
    return ratio<Result>(state_.sum.value(), 1, {count(), 1, 1}, false);
  }

  /// The squared deviations from the mean, over `count() - ddof`.
  template <detail::binary_float Result = double>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Result variance(unsigned ddof = 1) const noexcept {
    return spread<Result>(ddof, 1, false);
  }

  template <detail::binary_float Result = double>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Result stddev(unsigned ddof = 1) const noexcept {
    return spread<Result>(ddof, 1, true);
  }

  /// Of the mean: the root of `variance() / count()`.
  template <detail::binary_float Result = double>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Result standard_error() const noexcept {
    return spread<Result>(1, count(), true);
  }

 private:
  friend detail::access;

  template <class Result>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Result spread(unsigned ddof, std::uint64_t divisor,
                                                              bool root) const noexcept {
    detail::total_value<detail::product_t<term_type>::sum_limbs + 2> central{};
    detail::central_squares(count(), state_.sum.value(), state_.squares.value(), central);
    return ratio<Result>(central, 2, {count(), count() > ddof ? count() - ddof : 0, divisor}, root);
  }

  /// `total` is a sum of values, or with a `degree` of 2 of their squares.
  template <class Result, int Words>
  [[nodiscard]] CROSSFOOT_HOST_DEVICE static constexpr Result ratio(
      detail::total_value<Words> const& total, int degree, std::uint64_t const (&divisors)[3],
      bool root) noexcept {
    using namespace detail;
    if (divisors[0] == 0 || divisors[1] == 0) return special_float<Result>(special::undefined);
    if (total.kind != special::none) return special_float<Result>(total.kind);
    // A root needs 129 bits after the divisions, and the divisors take up to 192. Ten limbs have at
    // least 577, so a positive scale may take 254 more. A negative scale multiplies instead. The
    // total then fits six limbs, which leaves four for that.
    constexpr int scale = std::conditional_t<fixed_point<T>, T, decimal<0>>::scale;
    int exponent = 0;
    auto const leading = total.template leading<(scale < 0 ? 6 : 10)>(exponent);
    truncated<10> value{resize<10>(leading.whole), leading.inexact};
    if constexpr (binary_float<T>) {
      exponent += degree * ieee<double>::unit;
    } else {
      value.scale(element<T>::total::radix, -degree * scale);
    }
    for (std::uint64_t const divisor : divisors) value.divide(make_divisor(divisor));
    int const dropped = greater(bit_width(value.whole) - 130, 0) / 2 * 2;
    value.scale_down(2, dropped);
    truncated<3> top{resize<3>(value.whole), value.inexact};
    if (root) take_root(top);
    return round_to_float<Result>(top, (exponent + dropped) / (root ? 2 : 1), total.negative);
  }

  detail::moments_state<term_type> state_;
};

}  // namespace crossfoot
