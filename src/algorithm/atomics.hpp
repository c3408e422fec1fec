// The atomic steps that jobs take, on host threads and in kernels. All are relaxed.
#pragma once

#include <crossfoot/number/config.hpp>

namespace crossfoot::detail {

CROSSFOOT_INLINE std::uint32_t load_relaxed(std::uint32_t const* word) noexcept {
#ifdef __CUDA_ARCH__
  return *static_cast<std::uint32_t const volatile*>(word);
#else
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

/// May return any value that the word has had, which lets a GPU answer from L1.
CROSSFOOT_INLINE std::uint32_t load_stale(std::uint32_t const* word) noexcept {
#ifdef __CUDA_ARCH__
  return __ldca(word);
#else
  return load_relaxed(word);
#endif
}

/// Returns what the word held, which is `expected` if it was replaced.
CROSSFOOT_INLINE std::uint32_t compare_swap(std::uint32_t* word, std::uint32_t expected,
                                            std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  return atomicCAS(word, expected, value);
#else
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

CROSSFOOT_INLINE std::uint32_t fetch_add(std::uint32_t* word, std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  return atomicAdd(word, value);
#else
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
#endif
}

CROSSFOOT_INLINE void set_bit(std::uint32_t* words, std::size_t index) noexcept {
#ifdef __CUDA_ARCH__
  atomicOr(words + index / 32, 1U << index % 32);
#else
  __atomic_fetch_or(words + index / 32, 1U << index % 32, __ATOMIC_RELAXED);
#endif
}

CROSSFOOT_INLINE void clear_bit(std::uint32_t* words, std::size_t index) noexcept {
#ifdef __CUDA_ARCH__
  atomicAnd(words + index / 32, ~(1U << index % 32));
#else
  __atomic_fetch_and(words + index / 32, ~(1U << index % 32), __ATOMIC_RELAXED);
#endif
}

/// Reads first, because most calls change nothing and reads do not queue up.
CROSSFOOT_INLINE void raise_to(std::uint32_t* word, std::uint32_t value) noexcept {
  if (load_stale(word) >= value) return;
#ifdef __CUDA_ARCH__
  if (load_relaxed(word) < value) atomicMax(word, value);
#else
  for (std::uint32_t seen = 0, before = 1; seen != before && seen < value;) {
    before = seen;
    seen = compare_swap(word, before, value);
  }
#endif
}

CROSSFOOT_INLINE void raise_to(std::uint64_t* word, std::uint64_t value) noexcept {
#ifdef __CUDA_ARCH__
  if (__ldca(word) < value) atomicMax(reinterpret_cast<unsigned long long*>(word), value);
#else
  std::uint64_t seen = 0;
  while (seen < value && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace crossfoot::detail
