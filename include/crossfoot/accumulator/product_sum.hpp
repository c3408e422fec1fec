// The exact, mergeable sum of products.
#pragma once

#include <crossfoot/accumulator/accumulator.hpp>
#include <crossfoot/accumulator/product.hpp>

namespace crossfoot {
namespace detail {

template <class A, class B, class X, class Y>
CROSSFOOT_INLINE constexpr auto product_of(X a, Y b) noexcept {
  return widen(term_of(exactly<A>(a))) * widen(term_of(exactly<B>(b)));
}

/// Integers count as decimals of scale 0, which go with either radix.
template <class A, class B>
consteval bool share_a_radix() {
  if constexpr (fixed_point<A> && fixed_point<B>)
    return A::radix == B::radix || (A::radix == 10 ? A::scale : B::scale) == 0;
  return true;
}

}  // namespace detail

/// The exact sum of up to 2^64 - 1 products of an `A` and a `B`. Both are floats, or both are
/// integers or fixed-point types. No product is rounded, so the total has the bits of `dot`.
///
/// Like an `accumulator`, it is trivially copyable, and zero bytes are empty.
template <class A, class B = A>
class product_sum {
  static_assert(detail::summable<A> && detail::summable<B>,
                "crossfoot: product_sum takes fixed-point types, int32, int64, float or double");
  static_assert(detail::binary_float<A> == detail::binary_float<B>,
                "crossfoot: a float multiplies only another float");
  static_assert(detail::share_a_radix<A, B>(),
                "crossfoot: a decimal does not multiply a binary fixed-point value");

 public:
  /// The wider of two floats; otherwise 128 bits at the sum of the scales.
  using total_type = typename detail::dot_of<typename detail::element<A>::total,
                                             typename detail::element<B>::total>::type;

  template <detail::exact_as<A> X, detail::exact_as<B> Y>
  CROSSFOOT_HOST_DEVICE constexpr void add(X a, Y b) noexcept {
    state_.add_row(detail::product_of<A, B>(a, b));
  }

  CROSSFOOT_HOST_DEVICE constexpr product_sum& operator+=(product_sum const& other) noexcept {
    state_.merge(other.state_);
    return *this;
  }

  /// Floats round once, to nearest even, and zero times infinity gives NaN. Other totals are exact,
  /// and invalid if they do not fit or if a factor was invalid.
  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr total_type total() const noexcept {
    auto const sum = state_.value();
    if constexpr (detail::binary_float<A>) {
      return sum.template to_float<total_type>(2 * detail::ieee<double>::unit);
    } else {
      return detail::fixed_total<total_type>(sum);
    }
  }

  [[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr std::uint64_t count() const noexcept {
    return state_.counts[0];
  }

 private:
  friend detail::access;

  detail::product_state<decltype(detail::widen(detail::term_of(A{})))> state_;
};

}  // namespace crossfoot
