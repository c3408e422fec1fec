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

template <class...>
inline constexpr bool never = false;

template <class... Operands>
CROSSFOOT_INLINE constexpr void lossy_step_without_a_mode() noexcept {
  static_assert(never<Operands...>,
                "crossfoot: this step may round, so its last argument is a rounding, such as "
                "rounding::half_even or rounding::exact; its operands are fixed-point, not floats");
}

}  // namespace detail

/// The nearest double, ties to even. For the invalid value it throws, or gives NaN in a kernel.
template <detail::fixed_point A>
[[nodiscard]] CROSSFOOT_INLINE constexpr double to_double(A a) {
  return detail::checked_to_float<double>("to_double", a);
}

/// Rounded once, not through a double.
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
  if (a.valid())
    whole = detail::convert(a.coefficient(), detail::format_of<A>(), {2, 0, 127}, mode);
  auto const result = static_cast<Integer>(whole.coefficient);
  if (whole.failure == errc::none && result == whole.coefficient) return result;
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

// Any other call gets a message that says what is missing, not a list of candidates.
#define CROSSFOOT_NEEDS_A_MODE(function)                                 \
  template <int, class... Operands>                                      \
  CROSSFOOT_INLINE constexpr decimal<0> function(Operands...) noexcept { \
    detail::lossy_step_without_a_mode<Operands...>();                    \
    return {};                                                           \
  }
CROSSFOOT_NEEDS_A_MODE(multiply)
CROSSFOOT_NEEDS_A_MODE(divide)
CROSSFOOT_NEEDS_A_MODE(multiply_divide)
CROSSFOOT_NEEDS_A_MODE(rescale)
CROSSFOOT_NEEDS_A_MODE(sqrt)
#undef CROSSFOOT_NEEDS_A_MODE

}  // namespace crossfoot
