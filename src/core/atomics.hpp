// The atomic steps that jobs take, on host threads and in kernels. All are relaxed.
#pragma once

#include <crossfoot/number/wide.hpp>

#ifdef __CUDACC__
#include <cuda/atomic>
#endif

#include <atomic>

namespace crossfoot::detail {

#ifdef __CUDA_ARCH__
template <class Word>
using atomic_word = cuda::atomic_ref<Word, cuda::thread_scope_device>;
/// Its loads may return any value that the word has had, which lets a GPU answer from L1. Use it
/// only to skip work that a later `atomic_word` step would find to be done.
template <class Word>
using cached_word = cuda::atomic_ref<Word, cuda::thread_scope_block>;
inline constexpr auto relaxed = cuda::memory_order_relaxed;
#else
template <class Word>
using atomic_word = std::atomic_ref<Word>;
template <class Word>
using cached_word = std::atomic_ref<Word>;
inline constexpr auto relaxed = std::memory_order_relaxed;
#endif

template <class Word>
CROSSFOOT_INLINE Word load_cached(Word* word) noexcept {
  return cached_word<Word>{*word}.load(relaxed);
}

template <class Word>
CROSSFOOT_INLINE Word fetch_add(Word* word, std::type_identity_t<Word> value) noexcept {
  return atomic_word<Word>{*word}.fetch_add(value, relaxed);
}

/// Adds to a word that other threads add to. Zero cannot overflow it, and needs no atomic step.
struct shared_add {
  CROSSFOOT_INLINE std::uint64_t operator()(std::uint64_t* word,
                                            std::uint64_t addend) const noexcept {
    return addend == 0 ? 0 : fetch_add(word, addend);
  }
};

CROSSFOOT_INLINE bool swap_if_zero(std::uint64_t* word, std::uint64_t value) noexcept {
  std::uint64_t zero = 0;
  return atomic_word<std::uint64_t>{*word}.compare_exchange_strong(zero, value, relaxed);
}

CROSSFOOT_INLINE void set_bit(std::uint32_t* words, std::size_t index) noexcept {
  atomic_word<std::uint32_t>{words[index / 32]}.fetch_or(1U << index % 32, relaxed);
}

/// Reads first, because most calls change nothing and reads do not queue up.
template <class Word>
CROSSFOOT_INLINE void raise_to(Word* word, Word value) noexcept {
  if (load_cached(word) >= value) return;
  atomic_word<Word> const shared{*word};
#ifdef __CUDA_ARCH__
  if (shared.load(relaxed) < value) shared.fetch_max(value, relaxed);
#else
  for (Word seen = 0; seen < value && !shared.compare_exchange_weak(seen, value, relaxed);) {
  }
#endif
}

// Two words aligned to 16 bytes. Each is atomic, and the pair is not. On a GPU they move in one
// instruction, for which libcu++ has no call.

/// As an `atomic_word` if `Fresh`, and otherwise as a `cached_word`.
template <bool Fresh>
CROSSFOOT_INLINE wide<2> load_pair(std::uint64_t* words) noexcept {
#ifdef __CUDA_ARCH__
  wide<2> pair;
  if (Fresh) {
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(pair[0]), "=l"(pair[1])
                 : "l"(words)
                 : "memory");
  } else {
    asm volatile("ld.relaxed.cta.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(pair[0]), "=l"(pair[1])
                 : "l"(words));
  }
  return pair;
#else
  return {load_cached(words), load_cached(words + 1)};
#endif
}

CROSSFOOT_INLINE void store_pair(std::uint64_t* words, wide<2> const& pair) noexcept {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};"
               :
               : "l"(words), "l"(pair[0]), "l"(pair[1])
               : "memory");
#else
  for (int i = 0; i < 2; ++i) atomic_word<std::uint64_t>{words[i]}.store(pair[i], relaxed);
#endif
}

}  // namespace crossfoot::detail
