// The operations that may round. Each takes a mode, works with a wide intermediate and rounds once.
//
// The result is invalid if an operand is, if it does not fit 128 bits at `Scale`, on a division by
// zero, or if `rounding::exact` would have to round.
#pragma once

#include <crossfoot/number/operators.hpp>

#include <limits>

namespace crossfoot {

template <int Scale, detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto multiply(A a, B b, rounding mode) noexcept {
  using result = detail::result_t<Scale, A, B>;
  if (!a.valid() || !b.valid()) return result::invalid();
  return detail::from_outcome<result>(detail::multiply(a.coefficient(), b.coefficient(),
                                                       Scale - A::scale - B::scale,
                                                       detail::format_of<result>(), mode));
}

template <int Scale, detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto divide(A a, B b, rounding mode) noexcept {
  using result = detail::result_t<Scale, A, B>;
  if (!a.valid() || !b.valid()) return result::invalid();
  return detail::from_outcome<result>(detail::divide(a.coefficient(), b.coefficient(),
                                                     Scale - A::scale + B::scale,
                                                     detail::format_of<result>(), mode));
}

/// a * b / c.
template <int Scale, detail::fixed_point A, detail::fixed_point B, detail::fixed_point C>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr auto multiply_divide(A a, B b, C c,
                                                                   rounding mode) noexcept {
  using result = detail::result_t<Scale, A, B, C>;
  if (!a.valid() || !b.valid() || !c.valid()) return result::invalid();
  return detail::from_outcome<result>(detail::multiply_divide(
      a.coefficient(), b.coefficient(), c.coefficient(), Scale - A::scale - B::scale + C::scale,
      detail::format_of<result>(), mode));
}

/// a - n * b, where n is a / b rounded toward zero. It is exact, at the larger scale.
template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr auto remainder(A a, B b) noexcept {
  using result = detail::sum_t<A, B>;
  if (!a.valid() || !b.valid()) return result::invalid();
  return detail::from_outcome<result>(
      detail::remainder(a.coefficient(), b.coefficient(), B::scale - A::scale, A::radix));
}

/// `a` in any other fixed-point type, of either radix and any width.
template <detail::fixed_point To, detail::fixed_point A>
[[nodiscard]] CROSSFOOT_INLINE constexpr To rescale(A a, rounding mode) noexcept {
  if (!a.valid()) return To::invalid();
  return detail::from_outcome<To>(
      detail::convert(a.coefficient(), detail::format_of<A>(), detail::format_of<To>(), mode));
}

template <int Scale, detail::fixed_point A>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto rescale(A a, rounding mode) noexcept {
  return rescale<detail::result_t<Scale, A>>(a, mode);
}

/// Invalid also if `a` is negative.
template <int Scale, detail::fixed_point A>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr auto sqrt(A a, rounding mode) noexcept {
  using result = detail::result_t<Scale, A>;
  if (!a.valid()) return result::invalid();
  return detail::from_outcome<result>(detail::square_root(a.coefficient(), 2 * Scale - A::scale,
                                                          detail::format_of<result>(), mode));
}

/// A multiple of `increment`, such as 0.05 for cash, at its scale. With `half_even` a tie goes to
/// an even count of increments. Invalid also if `increment` is not positive.
template <detail::fixed_point A, detail::fixed_point Increment>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr auto round_to_increment(A a, Increment increment,
                                                                      rounding mode) noexcept {
  using result = detail::result_t<Increment::scale, A, Increment>;
  if (!a.valid() || !increment.valid()) return result::invalid();
  return detail::from_outcome<result>(
      detail::round_to_increment(a.coefficient(), increment.coefficient(),
                                 Increment::scale - A::scale, detail::format_of<result>(), mode));
}

namespace detail {

template <binary_float Float, fixed_point A>
CROSSFOOT_INLINE constexpr Float checked_to_float([[maybe_unused]] char const* operation, A a) {
#ifndef __CUDA_ARCH__
  if (!a.valid()) throw_invalid(operation, format_of<A>());
#endif
  if (!a.valid()) return special_float<Float>(special::undefined);
  return to_float<Float>(a.coefficient(), format_of<A>());
}

/// A call on fixed-point values that lacks its mode, or has a plain number among its operands.
template <class... Operands>
concept misused = (fixed_point<Operands> || ...) && (!(std::is_same_v<Operands, rounding> || ...) ||
                                                     (std::is_arithmetic_v<Operands> || ...));

template <class... Operands>
CROSSFOOT_INLINE constexpr void explain_misuse() noexcept {
  constexpr bool has_plain_number = (std::is_arithmetic_v<Operands> || ...);
  static_assert(!has_plain_number,
                "crossfoot: operands are fixed-point; convert a float with from_double or "
                "from_shortest, and an integer with decimal<0>{n}");
  if constexpr (!has_plain_number) lossy_step_without_a_mode<Operands...>();
}

}  // namespace detail

/// The nearest double, ties to even. For the invalid value it throws, or gives NaN in a kernel.
template <detail::fixed_point A>
[[nodiscard]] CROSSFOOT_INLINE constexpr double to_double(A a) {
  return detail::checked_to_float<double>("to_double", a);
}

/// Rounded once, not through a double. Beyond the range of a float, that gives an infinity.
template <detail::fixed_point A>
[[nodiscard]] CROSSFOOT_INLINE constexpr float to_float(A a) {
  return detail::checked_to_float<float>("to_float", a);
}

/// Rounds to a signed integer. Where that fails it throws, or gives the lowest `Integer` in a
/// kernel.
template <detail::integer Integer, detail::fixed_point A>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr Integer to_integer(A a, rounding mode) {
  static_assert(Integer(-1) < Integer(0), "crossfoot: to_integer gives a signed integer");
  constexpr auto lowest = static_cast<Integer>(~detail::uint128{0} << (8 * sizeof(Integer) - 1));
  detail::outcome whole{0, errc::invalid_value};
  if (a.valid()) {
    bool const negative = a.coefficient() < 0;
    // No format describes this limit, which is one more below zero than above.
    detail::wide<2> const limit = detail::magnitude(int128{negative ? lowest : Integer(~lowest)});
    auto const to_halves = detail::scaling{1, 0}.times(A::radix, -A::scale);
    detail::truncated<3> const halves =
        detail::scaled<3>(detail::magnitude(int128{a.coefficient()}), to_halves);
    whole = round_halves(halves, negative, mode, limit);
  }
  if (whole.failure == errc::none) return static_cast<Integer>(whole.coefficient);
#ifndef __CUDA_ARCH__
  if (!a.valid()) detail::throw_invalid("to_integer", detail::format_of<A>());
  if (whole.failure == errc::inexact) {
    throw error{errc::inexact,
                "to_integer: " + to_string(a) + " is not whole; name another rounding"};
  }
  throw error{errc::overflow, "to_integer: " + to_string(a) + " does not fit " +
                                  std::to_string(8 * sizeof(Integer)) + " bits"};
#endif
  return lowest;
}

// A wrong call gets a message that says what is missing, not a list of candidates.
#define CROSSFOOT_EXPLAIN_MISUSE(function, Result, ...)                             \
  template <__VA_ARGS__, class... Operands>                                         \
  requires detail::misused<Operands...> CROSSFOOT_INLINE constexpr Result function( \
      Operands...) noexcept {                                                       \
    detail::explain_misuse<Operands...>();                                          \
    return {};                                                                      \
  }
CROSSFOOT_EXPLAIN_MISUSE(multiply, decimal<Scale>, int Scale)
CROSSFOOT_EXPLAIN_MISUSE(divide, decimal<Scale>, int Scale)
CROSSFOOT_EXPLAIN_MISUSE(multiply_divide, decimal<Scale>, int Scale)
CROSSFOOT_EXPLAIN_MISUSE(sqrt, decimal<Scale>, int Scale)
CROSSFOOT_EXPLAIN_MISUSE(rescale, decimal<Scale>, int Scale)
CROSSFOOT_EXPLAIN_MISUSE(rescale, To, class To)
CROSSFOOT_EXPLAIN_MISUSE(round_to_increment, decimal<0>, class = void)
CROSSFOOT_EXPLAIN_MISUSE(to_integer, Integer, class Integer)
#undef CROSSFOOT_EXPLAIN_MISUSE

template <class A, class B,
          class = detail::use_parse_from_double_or_from_shortest_to_convert_a_float>
requires detail::fixed_and_float<A, B> || detail::fixed_and_float<B, A>
void remainder(A, B) = delete;

}  // namespace crossfoot
