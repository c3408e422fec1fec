// A row as an integer: the one form in which every accumulator and every kernel adds it.
#pragma once

#include <crossfoot/number/fixed.hpp>

namespace crossfoot::detail {

/// value * 2^position, where `value` is signed and has at most `Bits` bits with its sign.
/// A special term has the value zero.
template <int Bits, int MaxPosition = 0>
struct term {
  static constexpr int bits = Bits;
  static constexpr int limbs = divide_up(Bits, 64);
  static constexpr int max_position = MaxPosition;
  static constexpr bool floating = MaxPosition > 0;
  /// Enough for the sum of 2^64 terms.
  static constexpr int sum_limbs = divide_up(MaxPosition + Bits + 64, 64);

  wide<limbs> value;
  int position = 0;
  special kind = special::none;
};

/// The unsigned type of a coefficient's size.
template <class Storage>
using unsigned_t =
    std::conditional_t<sizeof(Storage) == 16, uint128,
                       std::conditional_t<sizeof(Storage) == 8, std::uint64_t, std::uint32_t>>;

/// The coefficients that a column may hold: all for integers, and those of its digits otherwise.
template <class Storage>
struct valid_range {
  unsigned_t<Storage> bias = 0;
  unsigned_t<Storage> span = ~unsigned_t<Storage>{0};

  [[nodiscard]] CROSSFOOT_INLINE static constexpr valid_range of(format const& type) noexcept {
    auto const limit = static_cast<unsigned_t<Storage>>(to_int128(type.limit()));
    return {limit, 2 * limit};
  }

  [[nodiscard]] CROSSFOOT_INLINE constexpr bool holds(Storage x) const noexcept {
    return static_cast<unsigned_t<Storage>>(x) + bias <= span;
  }
};

template <class Storage>
struct term_for {
  using type = term<8 * sizeof(Storage)>;
};

template <binary_float Float>
struct term_for<Float> {
  using type = term<ieee<Float>::fraction_bits + 2, ieee<Float>::max_position>;
};

/// The term of an int32, int64, int128, `float` or `double`.
template <class Storage>
using term_t = typename term_for<Storage>::type;

template <integer Storage>
CROSSFOOT_INLINE constexpr term_t<Storage> to_term(Storage x,
                                                   valid_range<Storage> const& range) noexcept {
  if (!range.holds(x)) return {{}, 0, special::undefined};
  return {resize<term_t<Storage>::limbs>(to_wide(x))};
}

/// `x` is finite.
template <binary_float Float>
CROSSFOOT_INLINE constexpr term_t<Float> finite_term(Float x) noexcept {
  float_parts const parts = split_float(x);
  if constexpr (sizeof x == 4) {
    auto const size = static_cast<std::int32_t>(parts.significand);
    return {{static_cast<std::uint64_t>(std::int64_t{parts.negative ? -size : size})},
            parts.position};
  } else {
    return {{parts.negative ? 0 - parts.significand : parts.significand}, parts.position};
  }
}

/// In units of the smallest subnormal.
template <binary_float Float>
CROSSFOOT_INLINE constexpr term_t<Float> to_term(Float x, valid_range<Float> const& = {}) noexcept {
  special const kind = split_float(x).kind;
  return kind == special::none ? finite_term(x) : term_t<Float>{{}, 0, kind};
}

/// One bit more, for the negation of the lowest integer.
template <class Term>
using negatable_t = std::conditional_t<Term::floating || Term::bits == 128, Term,
                                       term<Term::bits + 1>>;  // No valid int128 is the lowest.

template <class Term>
CROSSFOOT_INLINE constexpr negatable_t<Term> negate_if(Term const& x, bool negate) noexcept {
  special kind = x.kind;
  if (negate && kind >= special::plus_infinity) {
    kind = kind == special::plus_infinity ? special::minus_infinity : special::plus_infinity;
  }
  return {negate_if(sign_extend<negatable_t<Term>::limbs>(x.value), negate), x.position, kind};
}

/// |x| if `absolute`, else x.
template <class Term>
CROSSFOOT_INLINE constexpr negatable_t<Term> absolute_if(Term const& x, bool absolute) noexcept {
  return negate_if(x, absolute && (is_negative(x.value) || x.kind == special::minus_infinity));
}

/// What the library knows of each type that it totals.
template <class T>
struct element;

template <binary_float Float>
struct element<Float> {
  using storage = Float;
  using total = Float;
  CROSSFOOT_INLINE static constexpr storage stored(Float x) noexcept { return x; }
  CROSSFOOT_INLINE static constexpr valid_range<storage> range() noexcept { return {}; }
};

template <class Integer>
requires(std::is_integral_v<Integer>&& std::is_signed_v<Integer> &&
         (sizeof(Integer) == 4 || sizeof(Integer) == 8)) struct element<Integer> {
  using storage = std::conditional_t<sizeof(Integer) == 4, std::int32_t, std::int64_t>;
  using total = decimal<0>;
  CROSSFOOT_INLINE static constexpr storage stored(Integer x) noexcept { return x; }
  CROSSFOOT_INLINE static constexpr valid_range<storage> range() noexcept { return {}; }
};

template <fixed_point T>
struct element<T> {
  using storage = typename T::coefficient_type;
  using total = fixed<int128, T::radix, T::scale>;
  CROSSFOOT_INLINE static constexpr storage stored(T x) noexcept { return x.coefficient(); }
  CROSSFOOT_INLINE static constexpr valid_range<storage> range() noexcept {
    return valid_range<storage>::of(format_of<T>());
  }
};

template <class T>
concept summable = requires {
  typename element<T>::storage;
};

template <summable T>
CROSSFOOT_INLINE constexpr auto term_of(T x) noexcept {
  return to_term(element<T>::stored(x), element<T>::range());
}

}  // namespace crossfoot::detail
