// A block's share of grouped sums, kept in shared memory in front of the table in global memory.
//
// Shared memory has native atomics only for 32 bits, so its digits have 32. A group's sum is that
// of its table entry and of all caches, so any row may bypass the cache with no change to a bit.
#pragma once

#include <crossfoot/accumulator/digit_table.hpp>
#include <crossfoot/device/atomic_word.cuh>
#include <crossfoot/device/block.cuh>

namespace crossfoot::detail {

inline constexpr std::uint32_t no_index = ~std::uint32_t{0};

/// Which groups a block caches, and where.
///
/// Either every group has a slot, or the slots are tagged: each goes to the first group that asks
/// for it, which is likely to be a frequent one. A slot has a cell for each of `copies` lanes, so
/// that lanes with the same group do not wait for each other.
struct cache_layout {
  std::uint32_t slots;
  std::uint32_t copies;  ///< A power of two, at most 32.
  bool tagged;
  std::uint32_t words;  ///< Of shared memory: the tags, then each measure's digits.

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t cells() const noexcept { return slots * copies; }
  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t tags() const noexcept { return tagged ? slots : 0; }

  __device__ void clear() const noexcept {
    for (unsigned word = threadIdx.x; word < words; word += blockDim.x) {
      dynamic_shared<std::uint32_t>()[word] = word < tags() ? no_index : 0;
    }
  }

  /// This lane's cell for a group, or `no_index` if another group has its slot.
  [[nodiscard]] __device__ __forceinline__ std::uint32_t cell(std::uint32_t group) const noexcept {
    if (!tagged) return group * copies + (threadIdx.x & (copies - 1));
    std::uint32_t const slot = __umulhi(group * 0x9e3779b1U, slots);
    std::uint32_t* const tag = dynamic_shared<std::uint32_t>() + slot;
    std::uint32_t owner = peek(tag);
    if (owner == no_index) owner = atomicCAS(tag, no_index, group);
    return owner == no_index || owner == group ? slot : no_index;
  }
};

/// One measure: digits [first_digit, first_digit + digit_count) of it are cached.
struct cached_table {
  digit_table table;
  int first_digit;
  int digit_count;
  std::uint32_t offset;  ///< Where its words begin in shared memory.

  /// `x` is finite, and the table's window takes it.
  template <class Term>
  __device__ __forceinline__ void add(cache_layout const& layout, std::uint32_t group,
                                      std::uint32_t cell, Term const& x) const noexcept {
    bool cached = false;
    if (cell != no_index) {
      with_digits<std::uint32_t>(x, [&](auto const& run) {
        int const digit = Term::floating ? run.first - first_digit : 0;
        cached = digit >= 0 && digit + static_cast<int>(sizeof run.digits / 4) <= digit_count;
        if (!cached) return;
        int const carry = add_digits(words() + digit * layout.cells() + cell, layout.cells(),
                                     digit_count - digit, run.digits, atomic_add_word{});
        if (carry != 0) add_to_table(group, carry, digit_count);
      });
    }
    if (!cached) table.add(group, x, atomic_add_word{});
  }

  /// Counts a row, of which a launch has fewer than 2^31.
  __device__ __forceinline__ void count(std::uint32_t group, std::uint32_t cell) const noexcept {
    if (cell != no_index) {
      atomic_add_word{}(words() + cell, 1U);
    } else {
      atomic_add_word{}(table.words + group, std::uint64_t{1});
    }
  }

  /// The whole block calls this, after a barrier that follows its last `add`.
  __device__ void flush(cache_layout const& layout) const noexcept {
    for (unsigned index = threadIdx.x; index < digit_count * layout.slots; index += blockDim.x) {
      std::int64_t sum = 0;
      for (unsigned copy = 0; copy < layout.copies; ++copy) {
        // Each lane starts at another copy, and so in another bank.
        unsigned const cell = index * layout.copies + ((copy + index) & (layout.copies - 1));
        sum += static_cast<std::int32_t>(words()[cell]);
      }
      if (sum == 0) continue;
      unsigned const slot = index % layout.slots;
      add_to_table(layout.tagged ? dynamic_shared<std::uint32_t>()[slot] : slot, sum,
                   static_cast<int>(index / layout.slots));
    }
  }

 private:
  [[nodiscard]] __device__ __forceinline__ std::uint32_t* words() const noexcept {
    return dynamic_shared<std::uint32_t>() + offset;
  }

  __device__ __noinline__ void add_to_table(std::uint32_t group, std::int64_t value,
                                            int digit) const noexcept {
    table.add_at(group, static_cast<std::uint64_t>(value), 32 * (first_digit + digit),
                 atomic_add_word{});
  }
};

}  // namespace crossfoot::detail
