// The carry chains: PTX on the device, each beside its constexpr twin for the host.
//
// No asm constraint names the carry flag, so a chain never spans two statements. An operand that
// is written while inputs are still unread has `&`: without it, nvcc may give it the register of
// an input that holds the same value.
#pragma once

#include <crossfoot/number/config.hpp>

namespace crossfoot::detail {

/// An integer modulo 2^(64 N), lowest limb first. Operations say whether they read it as signed.
template <int N>
struct wide {
  std::uint64_t limb[N];

  CROSSFOOT_INLINE constexpr std::uint64_t& operator[](int i) noexcept { return limb[i]; }
  CROSSFOOT_INLINE constexpr std::uint64_t operator[](int i) const noexcept { return limb[i]; }
};

/// Returns the low word of a + b + carry and leaves the high one in `carry`, which is 0 or 1.
CROSSFOOT_INLINE constexpr std::uint64_t add_with_carry(std::uint64_t a, std::uint64_t b,
                                                        std::uint64_t& carry) noexcept {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    asm("add.cc.u64  %1, %1, -1;\n\t"
        "addc.cc.u64 %0, %0, %2;\n\t"
        "addc.u64    %1, 0, 0;"
        : "+&l"(a), "+&l"(carry)
        : "l"(b));
    return a;
  }
#endif
  uint128 const sum = uint128{a} + b + carry;
  carry = static_cast<std::uint64_t>(sum >> 64);
  return static_cast<std::uint64_t>(sum);
}

template <int N>
CROSSFOOT_INLINE constexpr wide<N> operator+(wide<N> a, wide<N> const& b) noexcept {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated() && N >= 2 && N <= 4) {
    if constexpr (N == 2) {
      asm("add.cc.u64 %0, %0, %2;\n\t"
          "addc.u64   %1, %1, %3;"
          : "+&l"(a.limb[0]), "+l"(a.limb[1])
          : "l"(b[0]), "l"(b[1]));
    } else if constexpr (N == 3) {
      asm("add.cc.u64  %0, %0, %3;\n\t"
          "addc.cc.u64 %1, %1, %4;\n\t"
          "addc.u64    %2, %2, %5;"
          : "+&l"(a.limb[0]), "+&l"(a.limb[1]), "+l"(a.limb[2])
          : "l"(b[0]), "l"(b[1]), "l"(b[2]));
    } else if constexpr (N == 4) {
      asm("add.cc.u64  %0, %0, %4;\n\t"
          "addc.cc.u64 %1, %1, %5;\n\t"
          "addc.cc.u64 %2, %2, %6;\n\t"
          "addc.u64    %3, %3, %7;"
          : "+&l"(a.limb[0]), "+&l"(a.limb[1]), "+&l"(a.limb[2]), "+l"(a.limb[3])
          : "l"(b[0]), "l"(b[1]), "l"(b[2]), "l"(b[3]));
    }
    return a;
  }
#endif
  std::uint64_t carry = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) a[i] = add_with_carry(a[i], b[i], carry);
  return a;
}

template <int N>
CROSSFOOT_INLINE constexpr wide<N> operator-(wide<N> a, wide<N> const& b) noexcept {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated() && N >= 2 && N <= 4) {
    if constexpr (N == 2) {
      asm("sub.cc.u64 %0, %0, %2;\n\t"
          "subc.u64   %1, %1, %3;"
          : "+&l"(a.limb[0]), "+l"(a.limb[1])
          : "l"(b[0]), "l"(b[1]));
    } else if constexpr (N == 3) {
      asm("sub.cc.u64  %0, %0, %3;\n\t"
          "subc.cc.u64 %1, %1, %4;\n\t"
          "subc.u64    %2, %2, %5;"
          : "+&l"(a.limb[0]), "+&l"(a.limb[1]), "+l"(a.limb[2])
          : "l"(b[0]), "l"(b[1]), "l"(b[2]));
    } else if constexpr (N == 4) {
      asm("sub.cc.u64  %0, %0, %4;\n\t"
          "subc.cc.u64 %1, %1, %5;\n\t"
          "subc.cc.u64 %2, %2, %6;\n\t"
          "subc.u64    %3, %3, %7;"
          : "+&l"(a.limb[0]), "+&l"(a.limb[1]), "+&l"(a.limb[2]), "+l"(a.limb[3])
          : "l"(b[0]), "l"(b[1]), "l"(b[2]), "l"(b[3]));
    }
    return a;
  }
#endif
  std::uint64_t carry = 1;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) a[i] = add_with_carry(a[i], ~b[i], carry);
  return a;
}

/// Returns a * b + c + d, which always fits: (2^64 - 1)^2 + 2 (2^64 - 1) = 2^128 - 1.
CROSSFOOT_INLINE constexpr wide<2> multiply_add(std::uint64_t a, std::uint64_t b,
                                                std::uint64_t c = 0, std::uint64_t d = 0) noexcept {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    wide<2> result{};
    asm("mad.lo.cc.u64 %0, %2, %3, %4;\n\t"
        "madc.hi.u64   %1, %2, %3, 0;\n\t"
        "add.cc.u64    %0, %0, %5;\n\t"
        "addc.u64      %1, %1, 0;"
        : "=&l"(result.limb[0]), "=&l"(result.limb[1])
        : "l"(a), "l"(b), "l"(c), "l"(d));
    return result;
  }
#endif
  uint128 const result = uint128{a} * b + c + d;
  return {static_cast<std::uint64_t>(result), static_cast<std::uint64_t>(result >> 64)};
}

}  // namespace crossfoot::detail
