// Hints for large host memory. They change only speed.
#pragma once

#include <sys/mman.h>

#include <memory>

namespace crossfoot::detail {

/// For memory that is not yet touched. In pages of 4 KiB, the faults cost more than filling
/// it, and scattered reads miss the TLB.
inline void ask_for_huge_pages([[maybe_unused]] void* memory,
                               [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes < 2 * huge_page) return;
  std::align(huge_page, huge_page, memory, bytes);
  madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

/// Starts a line on its way to L2, which can await several times as many lines as L1.
[[gnu::always_inline]] inline void prefetch_far(void const* memory) noexcept {
  __builtin_prefetch(memory, 0, 2);
}

}  // namespace crossfoot::detail
