// Comparison, shifts and products of wide integers.
//
// Limbs are indexed only by loop counters that unroll, so in a kernel they stay in registers.
#pragma once

#include <crossfoot/number/carry.hpp>

namespace crossfoot::detail {

/// All ones if the top bit of `word` is set, else zero.
CROSSFOOT_INLINE constexpr std::uint64_t sign_fill(std::uint64_t word) noexcept {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(word) >> 63);
}

template <int N>
CROSSFOOT_INLINE constexpr bool is_negative(wide<N> const& x) noexcept {
  return (x[N - 1] >> 63) != 0;
}

/// Drops high limbs, or appends copies of `fill`.
template <int To, int N>
CROSSFOOT_INLINE constexpr wide<To> resize(wide<N> const& x, std::uint64_t fill = 0) noexcept {
  wide<To> result{};
  CROSSFOOT_UNROLL
  for (int i = 0; i < To; ++i) result[i] = i < N ? x[i] : fill;
  return result;
}

template <int To, int N>
CROSSFOOT_INLINE constexpr wide<To> sign_extend(wide<N> const& x) noexcept {
  return resize<To>(x, sign_fill(x[N - 1]));
}

/// The two's complement bits of `x`.
CROSSFOOT_INLINE constexpr wide<2> to_wide(int128 x) noexcept {
  return {static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(x >> 64)};
}

/// The low 128 bits of `x`.
template <int N>
CROSSFOOT_INLINE constexpr int128 to_int128(wide<N> const& x) noexcept {
  wide<2> const low = resize<2>(x);
  return static_cast<int128>(uint128{low[1]} << 64 | low[0]);
}

/// Whether all limbs from `first` on equal `fill`.
template <int N>
CROSSFOOT_INLINE constexpr bool is_filled(wide<N> const& x, int first,
                                          std::uint64_t fill = 0) noexcept {
  std::uint64_t difference = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) difference |= i < first ? 0 : x[i] ^ fill;
  return difference == 0;
}

template <int N>
CROSSFOOT_INLINE constexpr bool is_zero(wide<N> const& x) noexcept {
  return is_filled(x, 0);
}

/// Whether signed `x` keeps its value in `Limbs` limbs.
template <int Limbs, int N>
CROSSFOOT_INLINE constexpr bool fits_signed(wide<N> const& x) noexcept {
  return is_filled(x, Limbs, sign_fill(x[lesser(Limbs, N) - 1]));
}

template <int N>
CROSSFOOT_INLINE constexpr bool operator==(wide<N> const& a, wide<N> const& b) noexcept {
  std::uint64_t difference = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

/// Unsigned.
template <int N>
CROSSFOOT_INLINE constexpr bool operator<(wide<N> const& a, wide<N> const& b) noexcept {
  bool less = false;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) less = (a[i] < b[i]) | int{(a[i] == b[i]) & less};
  return less;
}

/// Without a branch, because the signs of amounts are hard to predict.
template <int N>
CROSSFOOT_INLINE constexpr wide<N> negate_if(wide<N> x, bool negate) noexcept {
  std::uint64_t const mask = 0 - static_cast<std::uint64_t>(negate);
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) x[i] ^= mask;
  return x + wide<N>{static_cast<std::uint64_t>(negate)};
}

/// The unsigned size of signed `x`.
template <int N>
CROSSFOOT_INLINE constexpr wide<N> magnitude(wide<N> const& x) noexcept {
  return negate_if(x, is_negative(x));
}

CROSSFOOT_INLINE constexpr wide<2> magnitude(int128 x) noexcept { return magnitude(to_wide(x)); }

/// The bits that unsigned `x` needs; 0 for zero.
template <int N>
CROSSFOOT_INLINE constexpr int bit_width(wide<N> const& x) noexcept {
  int width = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) width = x[i] != 0 ? 64 * i + 64 - leading_zeros(x[i]) : width;
  return width;
}

/// The high word of (high, low) << shift, for a shift in [0, 64).
CROSSFOOT_INLINE constexpr std::uint64_t funnel_left(std::uint64_t high, std::uint64_t low,
                                                     int shift) noexcept {
  return high << shift | low >> 1 >> (63 - shift);
}

/// For a shift in [0, 64 N).
template <int N>
CROSSFOOT_INLINE constexpr wide<N> operator<<(wide<N> x, int shift) noexcept {
  CROSSFOOT_UNROLL
  for (int step = 1; step < N; step *= 2) {
    if ((shift & 64 * step) == 0) continue;
    CROSSFOOT_UNROLL
    for (int i = N - 1; i >= 0; --i) x[i] = i >= step ? x[i - step] : 0;
  }
  CROSSFOOT_UNROLL
  for (int i = N - 1; i >= 0; --i) x[i] = funnel_left(x[i], i > 0 ? x[i - 1] : 0, shift & 63);
  return x;
}

/// Unsigned, for a shift in [0, 64 N).
template <int N>
CROSSFOOT_INLINE constexpr wide<N> operator>>(wide<N> x, int shift) noexcept {
  CROSSFOOT_UNROLL
  for (int step = 1; step < N; step *= 2) {
    if ((shift & 64 * step) == 0) continue;
    CROSSFOOT_UNROLL
    for (int i = 0; i < N; ++i) x[i] = i + step < N ? x[i + step] : 0;
  }
  int const bits = shift & 63;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) x[i] = x[i] >> bits | (i + 1 < N ? x[i + 1] << 1 << (63 - bits) : 0);
  return x;
}

/// Sets unsigned `x` to x * factor + addend and returns the limb that does not fit.
template <int N>
CROSSFOOT_INLINE constexpr std::uint64_t multiply_in_place(wide<N>& x, std::uint64_t factor,
                                                           std::uint64_t addend = 0) noexcept {
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) {
    wide<2> const step = multiply_add(x[i], factor, addend);
    x[i] = step[0];
    addend = step[1];
  }
  return addend;
}

/// The whole unsigned product.
template <int N, int M>
CROSSFOOT_INLINE constexpr wide<N + M> operator*(wide<N> const& a, wide<M> const& b) noexcept {
  wide<N + M> product{};
  CROSSFOOT_UNROLL
  for (int j = 0; j < M; ++j) {
    std::uint64_t carry = 0;
    CROSSFOOT_UNROLL
    for (int i = 0; i < N; ++i) {
      wide<2> const step = multiply_add(a[i], b[j], product[i + j], carry);
      product[i + j] = step[0];
      carry = step[1];
    }
    product[N + j] = carry;
  }
  return product;
}

}  // namespace crossfoot::detail
