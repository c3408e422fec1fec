// Exact products of terms, for `dot` and for second moments.
#pragma once

#include <crossfoot/accumulator/exact_sum.hpp>

namespace crossfoot::detail {

/// The two families of terms. Where widths may mix, every value is widened to one of them.
using fixed_term = term_t<int128>;
using float_term = term_t<double>;

using fixed_product = term<255>;
/// In units of 2^(2 unit).
using float_product = term<2 * float_term::bits - 1, 2 * ieee<double>::max_position>;

template <class Term>
using product_t = std::conditional_t<Term::floating, float_product, fixed_product>;

template <class Term>
CROSSFOOT_INLINE constexpr auto widen(Term const& x) noexcept {
  if constexpr (!Term::floating) {
    return fixed_term{sign_extend<2>(x.value), 0, x.kind};
  } else {
    constexpr int finer =
        Term::bits == float_term::bits ? 0 : ieee<float>::unit - ieee<double>::unit;
    return float_term{x.value, x.position + finer, x.kind};
  }
}

CROSSFOOT_INLINE constexpr wide<2> signed_product(std::uint64_t a, std::uint64_t b) noexcept {
  return to_wide(int128{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b));
}

CROSSFOOT_INLINE constexpr fixed_product operator*(fixed_term const& a,
                                                   fixed_term const& b) noexcept {
  special const kind = a.kind != special::none ? a.kind : b.kind;
  if (fits_signed<1>(a.value) && fits_signed<1>(b.value)) {
    return {sign_extend<4>(signed_product(a.value[0], b.value[0])), 0, kind};
  }
  return {negate_if(magnitude(a.value) * magnitude(b.value),
                    is_negative(a.value) != is_negative(b.value)),
          0, kind};
}

/// What a product with a special factor is. Zero times infinity is undefined.
CROSSFOOT_INLINE constexpr special special_product(float_term const& a,
                                                   float_term const& b) noexcept {
  auto const spoils = [](float_term const& x) {
    return x.kind == special::undefined || (x.kind == special::none && is_zero(x.value));
  };
  auto const negative = [](float_term const& x) {
    return x.kind == special::minus_infinity || is_negative(x.value);
  };
  if (spoils(a) || spoils(b)) return special::undefined;
  return negative(a) != negative(b) ? special::minus_infinity : special::plus_infinity;
}

CROSSFOOT_INLINE constexpr float_product operator*(float_term const& a,
                                                   float_term const& b) noexcept {
  bool const finite = a.kind == special::none && b.kind == special::none;
  return {signed_product(a.value[0], b.value[0]), a.position + b.position,
          finite ? special::none : special_product(a, b)};
}

/// The type of a sum of products, from the types of its factors' totals.
template <class A, class B>
struct dot_of {
  using type = decltype(A{} * B{});
};

template <fixed_point A, fixed_point B>
struct dot_of<A, B> {
  using type = fixed<int128, lesser(A::radix, B::radix), A::scale + B::scale>;
};

/// The state of a dot product.
template <class Term>
using product_state = exact_sum<product_t<Term>::sum_limbs>;

/// The state of a variance. Rows and special values are counted in `sum`.
template <class Term>
struct moments_state {
  exact_sum<Term::sum_limbs> sum;
  product_state<Term> squares;

  CROSSFOOT_INLINE constexpr void add_row(Term const& x) noexcept {
    sum.add_row(x);
    squares.add_value(x * x);
  }

  CROSSFOOT_INLINE constexpr void merge(moments_state const& other) noexcept {
    sum.merge(other.sum);
    squares.merge(other.squares);
  }
};

}  // namespace crossfoot::detail
