// The operators of the fixed-point type. None rounds, and they mix scales and widths freely.
#pragma once

#include <crossfoot/number/arithmetic.hpp>
#include <crossfoot/number/fixed.hpp>

#include <compare>

namespace crossfoot {
namespace detail {

/// The 128-bit type of `Scale` for an operation on all of `T`.
template <int Scale, fixed_point First, fixed_point... Rest>
struct result_of {
  static_assert(((First::radix == Rest::radix) && ...),
                "crossfoot: decimal and binary_fixed do not mix; convert one of them first");
  using type = fixed<int128, First::radix, Scale>;
};

template <int Scale, class... T>
using result_t = typename result_of<Scale, T...>::type;

template <class A, class B>
using sum_t = result_t<greater(A::scale, B::scale), A, B>;

/// coefficient * radix^exponent, for an exponent that is not negative. A magnitude of 2^128 or
/// more becomes 2^128, which no coefficient can equal or cancel.
CROSSFOOT_INLINE constexpr wide<3> align(int128 coefficient, int radix, int exponent) noexcept {
  if (exponent == 0) return sign_extend<3>(to_wide(coefficient));
  truncated<2> size{magnitude(coefficient)};
  size.scale_up(radix, exponent);
  return negate_if(size.overflowed ? wide<3>{0, 0, 1} : resize<3>(size.whole), coefficient < 0);
}

/// a + b or a - b at the larger scale, in enough bits for either.
template <bool Subtract, class A, class B>
CROSSFOOT_INLINE constexpr wide<3> aligned_sum(A a, B b) noexcept {
  using result = sum_t<A, B>;
  wide<3> const left = align(a.coefficient(), result::radix, result::scale - A::scale);
  wide<3> const right = align(b.coefficient(), result::radix, result::scale - B::scale);
  return Subtract ? left - right : left + right;
}

template <bool Subtract, class A, class B>
CROSSFOOT_INLINE constexpr sum_t<A, B> checked_sum(A a, B b) noexcept {
  wide<3> const sum = aligned_sum<Subtract>(a, b);
  bool const good = a.valid() && b.valid() && fits_signed<2>(sum);
  return good ? sum_t<A, B>::from_coefficient(to_int128(sum)) : sum_t<A, B>::invalid();
}

template <class A, class B>
concept fixed_and_float = fixed_point<A> && std::floating_point<B>;

/// -1, 0 or 1.
template <class A, class B>
CROSSFOOT_INLINE constexpr int compare(A a, B b) noexcept {
  if (!a.valid() || !b.valid()) return int{a.valid()} - int{b.valid()};
  wide<3> const difference = aligned_sum<true>(a, b);
  return is_negative(difference) ? -1 : is_zero(difference) ? 0 : 1;
}

}  // namespace detail

/// Exact, in 128 bits at the larger scale. Invalid if that does not fit.
template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto operator+(A a, B b) noexcept {
  return detail::checked_sum<false>(a, b);
}

template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto operator-(A a, B b) noexcept {
  return detail::checked_sum<true>(a, b);
}

/// Exact, in 128 bits at the sum of the scales. Invalid if that does not fit.
template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto operator*(A a, B b) noexcept {
  using result = detail::result_t<A::scale + B::scale, A, B>;
  auto const left = detail::to_wide(a.coefficient());
  auto const right = detail::to_wide(b.coefficient());
  // Any int64 is a valid 128-bit coefficient, and so is the product of two.
  if (sizeof a == 16 && sizeof b == 16 && detail::fits_signed<1>(left) &&
      detail::fits_signed<1>(right)) {
    return result::from_coefficient(int128{static_cast<std::int64_t>(left[0])} *
                                    static_cast<std::int64_t>(right[0]));
  }
  auto const size = magnitude(left) * magnitude(right);
  if (!a.valid() || !b.valid() || !is_filled(size, 2) || to_int128(size) < 0) {
    return result::invalid();
  }
  bool const negative = is_negative(left) != is_negative(right);
  return result::from_coefficient(to_int128(negate_if(detail::resize<2>(size), negative)));
}

/// An amount times a count.
template <detail::fixed_point A, detail::integer Count>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto operator*(A a, Count count) noexcept {
  return a * detail::result_t<0, A>::from_coefficient(count);
}

template <detail::integer Count, detail::fixed_point A>
[[nodiscard]] CROSSFOOT_INLINE constexpr auto operator*(Count count, A a) noexcept {
  return a * count;
}

template <class A, class B, class = detail::use_divide_with_a_scale_and_a_rounding>
requires detail::fixed_point<A> ||(detail::fixed_point<B>&& std::is_arithmetic_v<A>)void operator/(
    A, B) = delete;

template <detail::fixed_point A, class B, class = detail::use_divide_with_a_scale_and_a_rounding>
void operator/=(A, B) = delete;

template <detail::fixed_point A, detail::fixed_point B,
          class = detail::use_multiply_with_a_scale_and_a_rounding>
void operator*=(A, B) = delete;

#define CROSSFOOT_REFUSE_FLOATS(op)                                                    \
  template <class A, class B,                                                          \
            class = detail::use_parse_from_double_or_from_shortest_to_convert_a_float> \
  requires detail::fixed_and_float<A, B> || detail::fixed_and_float<B, A>              \
  bool operator op(A, B) = delete
CROSSFOOT_REFUSE_FLOATS(+);
CROSSFOOT_REFUSE_FLOATS(-);
CROSSFOOT_REFUSE_FLOATS(*);
CROSSFOOT_REFUSE_FLOATS(+=);
CROSSFOOT_REFUSE_FLOATS(-=);
CROSSFOOT_REFUSE_FLOATS(*=);
CROSSFOOT_REFUSE_FLOATS(==);
CROSSFOOT_REFUSE_FLOATS(<=>);
#undef CROSSFOOT_REFUSE_FLOATS

template <detail::fixed_point T>
[[nodiscard]] CROSSFOOT_INLINE constexpr T operator-(T a) noexcept {
  return a.valid() ? T::from_coefficient(-a.coefficient()) : T::invalid();
}

template <detail::fixed_point T>
[[nodiscard]] CROSSFOOT_INLINE constexpr T abs(T a) noexcept {
  return a.coefficient() < 0 ? -a : a.valid() ? a : T::invalid();
}

/// `a` becomes invalid if the sum does not fit its type.
template <detail::fixed_point A, detail::fixed_point B>
CROSSFOOT_INLINE constexpr A& operator+=(A& a, B b) noexcept {
  static_assert(B::scale <= A::scale,
                "crossfoot: += and -= would drop digits; rescale the right side with a rounding");
  return a = A::from_coefficient((a + b).coefficient());
}

template <detail::fixed_point A, detail::fixed_point B>
CROSSFOOT_INLINE constexpr A& operator-=(A& a, B b) noexcept {
  return a += -b;
}

template <detail::fixed_point A, detail::integer Count>
CROSSFOOT_INLINE constexpr A& operator*=(A& a, Count count) noexcept {
  return a = A::from_coefficient((a * count).coefficient());
}

/// By value: 1.5 equals 1.50.
template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr bool operator==(A a, B b) noexcept {
  return detail::compare(a, b) == 0;
}

// The four orderings are spelled out because kernels cannot call those of std::strong_ordering.
template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr bool operator<(A a, B b) noexcept {
  return detail::compare(a, b) < 0;
}

template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr bool operator>(A a, B b) noexcept {
  return b < a;
}

template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr bool operator<=(A a, B b) noexcept {
  return !(b < a);
}

template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] CROSSFOOT_INLINE constexpr bool operator>=(A a, B b) noexcept {
  return !(a < b);
}

template <detail::fixed_point A, detail::fixed_point B>
[[nodiscard]] constexpr std::strong_ordering operator<=>(A a, B b) noexcept {
  return detail::compare(a, b) <=> 0;
}

}  // namespace crossfoot
