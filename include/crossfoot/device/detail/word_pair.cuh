// A sum of ordinary terms in two adjacent words, which takes one trip to L2 for each term.
//
// L2 charges for each 32-byte sector that an atomic instruction touches, and not for each word. So
// two lanes add the two words of one term together, and then those of the other.
#pragma once

#include <crossfoot/accumulator/term.hpp>
#include <crossfoot/device/detail/atomic_word.cuh>
#include <crossfoot/device/detail/warp.cuh>

namespace crossfoot::detail {

/// Whether the sum of two signed words overflows.
__device__ __forceinline__ bool wraps(std::uint64_t old, std::uint64_t addend) noexcept {
  return (((old + addend) ^ old) & ((old + addend) ^ addend)) >> 63 != 0;
}

/// The words hold low + high × 2^low_bits, both signed, in units of 2^base. Below `low`, the first
/// word counts the terms modulo 2^CountBits. The thread that overflows a field hands what was lost
/// to a wider sum. The digits of a term are 4 bits or more short of their fields, so that is rare.
template <int CountBits>
struct word_pair {
  static constexpr int low_bits = 58 - CountBits, term_bits = low_bits + 60;
  static constexpr std::uint64_t count_mask = (std::uint64_t{1} << CountBits) - 1;

  /// The positions above the base that a float may have.
  template <class Term>
  static constexpr int span = Term::floating ? term_bits - Term::bits : 0;

  std::uint64_t words[2];

  template <class Term>
  [[nodiscard]] __device__ __forceinline__ static bool takes(Term const& x, int base) noexcept {
    if (x.kind != special::none) return false;
    if constexpr (Term::floating) {
      return is_zero(x.value) || static_cast<unsigned>(x.position - base) <= span<Term>;
    } else {
      return static_cast<uint128>(to_int128(sign_extend<2>(x.value)) >> (term_bits - 1)) + 1 <= 1;
    }
  }

  /// What adds a term that it `takes`.
  template <class Term>
  [[nodiscard]] __device__ __forceinline__ static word_pair of(Term const& x, int base) noexcept {
    wide<2> const value = sign_extend<2>(x.value) << ((x.position - base) & 127);
    // The low digit is signed, so the high one is rounded to nearest.
    auto const low = static_cast<std::int64_t>(value[0] << (64 - low_bits)) >> (64 - low_bits);
    return {{(static_cast<std::uint64_t>(low) << CountBits) + (CountBits != 0 ? 1 : 0),
             (value >> low_bits)[0] + (low < 0 ? 1 : 0)}};
  }

  /// Calls `add(signed value, its position above the base)` for each part of the sum.
  template <class Add>
  __device__ __forceinline__ void read(Add const& add) const noexcept {
    add(static_cast<std::int64_t>(words[0]) >> CountBits, 0);
    add(static_cast<std::int64_t>(words[1]), low_bits);
  }

  /// Adds this to `*to`, and returns what that held. The whole warp calls, with zero words where it
  /// has nothing to add. `lane` is the caller's.
  __device__ __forceinline__ word_pair add_to(word_pair* to, unsigned lane) const noexcept {
    // Each round takes the terms of half a warp, whose groups often share sectors too.
    constexpr unsigned partner = warp_lanes / 2;
    auto const swap = [](std::uint64_t x) { return __shfl_xor_sync(all_lanes, x, partner); };
    bool const second = (lane & partner) != 0;
    std::uint64_t* const own_word = to->words + (second ? 1 : 0);
    std::uint64_t const own = second ? words[1] : words[0];
    auto* const other_word = reinterpret_cast<std::uint64_t*>(
        swap(reinterpret_cast<std::uint64_t>(to->words + (second ? 0 : 1))));
    std::uint64_t const other = swap(second ? words[0] : words[1]);
    std::uint64_t const early = add_global(second ? other_word : own_word, second ? other : own);
    std::uint64_t const late = add_global(second ? own_word : other_word, second ? own : other);
    std::uint64_t const returned = swap(second ? early : late);
    return {{second ? returned : early, second ? late : returned}};
  }

  // These tell what happened when this was added to `old`.

  [[nodiscard]] __device__ __forceinline__ bool overflows(word_pair const& old) const noexcept {
    return wraps(old.words[0], words[0]) | wraps(old.words[1], words[1]) | (lost_count(old) != 0);
  }

  [[nodiscard]] __device__ __forceinline__ int lost_count(word_pair const& old) const noexcept {
    return static_cast<int>(((old.words[0] & count_mask) + (words[0] & count_mask)) & ~count_mask);
  }

  /// Signed, in units of 2^base. A count that wraps also carries into `low`.
  [[nodiscard]] __device__ __forceinline__ wide<2> lost_value(word_pair const& old) const noexcept {
    auto const lost = [&](int i) -> int128 {
      return !wraps(old.words[i], words[i]) ? 0 : words[i] >> 63 != 0 ? -1 : 1;
    };
    return to_wide(lost(0) * (int128{1} << (64 - CountBits)) +
                   lost(1) * (int128{1} << (64 + low_bits)) - (lost_count(old) != 0 ? 1 : 0));
  }

 private:
  /// Zero is not worth the trip. A pointer from a shuffle has lost its address space, and a branch
  /// would make the thread wait for the result here.
  __device__ __forceinline__ static std::uint64_t add_global(std::uint64_t* word,
                                                             std::uint64_t addend) noexcept {
    std::uint64_t old = 0;
    asm volatile(
        "{\n\t"
        ".reg .pred adds;\n\t"
        "setp.ne.u64 adds, %2, 0;\n\t"
        "@adds atom.global.add.u64 %0, [%1], %2;\n\t"
        "}"
        : "+&l"(old)
        : "l"(word), "l"(addend));
    return old;
  }
};

}  // namespace crossfoot::detail
