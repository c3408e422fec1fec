// An exact sum of products from its remainders, by the Chinese remainder theorem.
//
// A BLAS multiplies small integers exactly: bytes on a GPU's tensor cores, and whole numbers in
// doubles on the host. So wide integers are multiplied once for each of several coprime moduli.
//
// How many moduli? With factors below 2^a and 2^b, a sum X of k products has |X| < 2^bits, where
// bits = a + b + ceil(log2 k). We take moduli until their product P is at least 2^(bits + 2), so
// |X| / P < 1/4. One of the two extra bits is for the sign. The other leaves room for the error
// with which `remainder_weights::rebuild` estimates a multiple of P.
#pragma once

#include <crossfoot/number/wide.hpp>

#include "core/device_hints.hpp"

namespace crossfoot::detail {

/// The widest factors and the longest sum need P >= 2^287. That takes 40 moduli of a byte, or 14 of
/// 22 bits, and P stays below 2^320.
inline constexpr int max_factor_bits = 127, max_length_bits = 31, max_moduli = 40;

/// Word `index` of a signed factor of `Words` words of 32 bits, after adding 2^(32 Words - 1). With
/// that bias the factor is not negative.
template <int Words>
CROSSFOOT_INLINE std::uint32_t biased_word(wide<2> const& x, int index) noexcept {
  return static_cast<std::uint32_t>(x[index / 2] >> index % 2 * 32) ^
         (index == Words - 1 ? 1U << 31 : 0);
}

struct modulus {
  std::uint64_t reciprocal;  ///< (2^64 - 1) / value
  std::uint32_t value;
  std::uint32_t short_reciprocal;  ///< 2^32 / value, rounded up.

  /// The estimated quotient falls short by less than 1 + x / 2^64, so by at most 1.
  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t reduce(std::uint64_t x) const noexcept {
    auto const rest = static_cast<std::uint32_t>(x - multiply_add(x, reciprocal)[1] * value);
    return lesser(rest, rest - value);
  }
};

/// What takes a biased factor to its remainder. All are modulo `value`.
struct factor_modulus : modulus {
  static constexpr int max_words = 4;

  /// The place value of each word. For a modulus of a byte, those of the word's four bytes.
  std::uint32_t places[max_words];
  std::uint32_t minus_bias[max_words];  ///< For factors of 1, 2, ... words.
  float inverse;                        ///< 1 / value, rounded up.

  /// For x below 2^21 and a modulus of a byte.
  ///
  /// Read as a float, x is a subnormal, and those are evenly spaced. So a product that is rounded
  /// down is a whole quotient, and `inverse` adds less to it than 1 / (2 value). A GPU does this in
  /// its units for floats, while those for integers are busy with `dot_bytes`.
  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t reduce_short(std::uint32_t x) const noexcept {
#ifdef __CUDA_ARCH__
    // In PTX, so that no compiler flag can flush the subnormals to zero.
    asm("{\n\t"
        ".reg .f32 quotient;\n\t"
        "mul.rz.f32 quotient, %0, %1;\n\t"
        "fma.rn.f32 %0, quotient, %2, %0;\n\t"
        "}"
        : "+r"(x)
        : "f"(inverse), "f"(-static_cast<float>(value)));
    return x;
#else
    return x - static_cast<std::uint32_t>(x * double{inverse}) * value;
#endif
  }
};

/// Remainders are made for so many factors at once.
inline constexpr int run_length = 8;

/// `sum` plus the products of four pairs of unsigned bytes.
CROSSFOOT_INLINE std::uint32_t dot_bytes(std::uint32_t a, std::uint32_t b,
                                         std::uint32_t sum) noexcept {
#ifdef __CUDA_ARCH__
  return __dp4a(a, b, sum);
#else
  for (int bit = 0; bit < 32; bit += 8) sum += (a >> bit & 0xff) * (b >> bit & 0xff);
  return sum;
#endif
}

/// Four values below 256, with the first in the lowest byte.
CROSSFOOT_INLINE std::uint32_t pack_bytes(std::uint32_t const* x) noexcept {
#ifdef __CUDA_ARCH__
  return __byte_perm(__byte_perm(x[0], x[1], 0x40), __byte_perm(x[2], x[3], 0x40), 0x5410);
#else
  return x[0] | x[1] << 8 | x[2] << 16 | x[3] << 24;
#endif
}

/// Remainders for tensor cores. They lie in [-128, 127], so 2^16 products stay within 2^30.
struct byte_remainders {
  using factor = std::int8_t;
  using run = std::uint64_t;  ///< Its first factor is the lowest byte.
  using sum = std::int32_t;
  using kept = std::uint8_t;
  static constexpr std::uint32_t largest_modulus = 256;
  static constexpr std::size_t max_depth = 1 << 16;
  static constexpr std::size_t line_multiple = 16;  ///< cuBLAS is fast only on such shapes.
  static constexpr int batch = 10;  ///< The sums of a cell that are loaded before any is used.

  /// Takes the remainder of x + 128, less 128. The sum of a factor's bytes times their places is
  /// below 2^21.
  template <int Words>
  CROSSFOOT_INLINE static run of_factors(wide<2> const* x, factor_modulus const& by) noexcept {
    std::uint32_t left[run_length];
    CROSSFOOT_UNROLL
    for (int i = 0; i < run_length; ++i) {
      std::uint32_t folded = by.minus_bias[Words - 1] + 128;
      CROSSFOOT_UNROLL
      for (int w = 0; w < Words; ++w)
        folded = dot_bytes(biased_word<Words>(x[i], w), by.places[w], folded);
      left[i] = by.reduce_short(folded);
    }
    return (run{pack_bytes(left + 4)} << 32 | pack_bytes(left)) ^ 0x8080808080808080;
  }

  /// Any remainder that is not negative will do. The quotient is off by under 1/2 before it is
  /// rounded down, so this one is below 3 times the modulus.
  CROSSFOOT_INLINE static std::uint32_t of_sum(sum x, modulus const& by) noexcept {
    auto const reciprocal = static_cast<std::int32_t>(by.short_reciprocal);
#ifdef __CUDA_ARCH__
    std::uint32_t const quotient = __mulhi(x, reciprocal);
#else
    auto const quotient = static_cast<std::uint32_t>(std::int64_t{x} * reciprocal >> 32);
#endif
    return static_cast<std::uint32_t>(x) + by.value - quotient * by.value;
  }
};

/// Remainders for DGEMM. They lie within ±2^21, so any sum of up to 2^11 products is a whole number
/// within ±2^53. Nothing is rounded, in whatever order the BLAS adds.
struct double_remainders {
  using factor = double;
  struct run {
    factor values[run_length];
  };
  using sum = double;
  using kept = std::uint32_t;
  static constexpr std::uint32_t largest_modulus = 1 << 22;
  static constexpr std::size_t max_depth = 1 << 11;
  static constexpr std::size_t line_multiple = 1;
  static constexpr int batch = 1;

  template <int Words>
  CROSSFOOT_INLINE static run of_factors(wide<2> const* x, factor_modulus const& by) noexcept {
    std::uint32_t const half = by.value / 2;
    run made;
    CROSSFOOT_UNROLL
    for (int i = 0; i < run_length; ++i) {
      std::uint64_t folded = by.minus_bias[Words - 1] + half;
      CROSSFOOT_UNROLL
      for (int w = 0; w < Words; ++w)
        folded += std::uint64_t{biased_word<Words>(x[i], w)} * by.places[w];
      made.values[i] = static_cast<int>(by.reduce(folded) - half);
    }
    return made;
  }

  CROSSFOOT_INLINE static std::uint32_t of_sum(sum x, modulus const& by) noexcept {
    // This multiple of the modulus outweighs any sum.
    return by.reduce((std::uint64_t{by.value} << 35) + static_cast<std::int64_t>(x));
  }
};

struct modulus_list {
  int count = 0;
  factor_modulus moduli[max_moduli];
};

struct remainder_weights {
  static constexpr int max_digits = 10;  ///< Of 32 bits.
  static constexpr int share_bits = 32;

  struct entry : modulus {
    std::uint32_t share;  ///< The weight over P, cut to `share_bits` binary places.
    /// The number below P that leaves 1 for this modulus and 0 for the others.
    std::uint32_t weight[max_digits];
  };

  int count = 0;
  int digits = 0;             ///< Enough for X and its sign.
  entry entries[max_moduli];  ///< Those past `count` are zero, and add nothing.
  std::uint32_t minus_product[max_digits];

  /// The signed X whose sums from the BLAS lie `stride` apart.
  ///
  /// Σ remainder × weight is X + q P for a whole q, so Σ remainder × share is q + X / P, less under
  /// Σ remainder / 2^32 < 2^-6. As |X| / P < 1/4, that rounds to q.
  template <class Remainders>
  [[nodiscard]] CROSSFOOT_INLINE wide<5> rebuild(typename Remainders::sum const* sums,
                                                 std::size_t stride) const noexcept {
    return digits <= max_digits / 2 && count <= max_moduli / 2
               ? rebuild<Remainders, max_digits / 2, max_moduli / 2>(sums, stride)
               : rebuild<Remainders, max_digits, max_moduli>(sums, stride);
  }

 private:
  /// On a GPU the loops unroll whole, so that each weight is a constant operand and not a load.
  template <class Remainders, int Digits, int Moduli>
  [[nodiscard]] CROSSFOOT_INLINE wide<5> rebuild(typename Remainders::sum const* sums,
                                                 std::size_t stride) const noexcept {
    constexpr int batch = Remainders::batch;
    static_assert(Moduli % batch == 0);
    std::uint64_t columns[Digits] = {}, turns = std::uint64_t{1} << (share_bits - 1);
    CROSSFOOT_UNROLL
    for (int first = 0; first < Moduli; first += batch) {
      if (first >= count) break;
      typename Remainders::sum loaded[batch];
      CROSSFOOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        loaded[i] = *sums;
        step_on(sums, first + i + 1 < count ? stride : 0);
      }
      CROSSFOOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        entry const& by = entries[first + i];
        std::uint64_t const remainder = Remainders::of_sum(loaded[i], by);
        turns += remainder * by.share;
        CROSSFOOT_UNROLL
        for (int d = 0; d < Digits; ++d) columns[d] += remainder * by.weight[d];
      }
    }
    wide<5> sum{};
    std::uint64_t carry = 0;
    std::uint32_t digit = 0;
    CROSSFOOT_UNROLL
    for (int limb = 0; limb < 5; ++limb) {
      CROSSFOOT_UNROLL
      for (int d = 2 * limb; d < 2 * limb + 2; ++d) {
        carry = (carry >> 32) + columns[d % Digits] + (turns >> share_bits) * minus_product[d];
        digit = d < Digits ? static_cast<std::uint32_t>(carry) : 0 - (digit >> 31);
        sum[limb] |= std::uint64_t{digit} << (d % 2 * 32);
      }
    }
    return sum;
  }
};

/// The fewest moduli, up to `largest`, that tell apart all sums below 2^bits in size.
struct remainder_system {
  remainder_system(std::uint32_t largest, int bits);

  int spare_bits;  ///< The same moduli serve sums of so many bits more.
  modulus_list list{};
  remainder_weights weights{};
};

}  // namespace crossfoot::detail
