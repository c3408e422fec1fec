// A block's share of grouped sums, kept in shared memory in front of the table in global memory.
//
// Shared memory has native atomics only for 32 bits, so its digits have 32. A group's sum is that
// of its table entry and of all caches, so any row may bypass the cache with no change to a bit.
#pragma once

#include <crossfoot/accumulator/digit_table.hpp>
#include <crossfoot/device/detail/atomic_digits.cuh>
#include <crossfoot/device/detail/block.cuh>
#include <crossfoot/device/detail/word_pair.cuh>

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

  /// This lane's cell for each group, or `no_index` if there is no group or another has its slot.
  template <int Items>
  __device__ __forceinline__ void find_cells(std::uint32_t const (&groups)[Items],
                                             std::uint32_t (&cells)[Items]) const noexcept {
    if (!tagged) {
#pragma unroll
      for (int i = 0; i < Items; ++i) {
        cells[i] =
            groups[i] == no_index ? no_index : groups[i] * copies + (threadIdx.x & (copies - 1));
      }
      return;
    }
    std::uint32_t* const tags = dynamic_shared<std::uint32_t>();
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      std::uint32_t const slot = __umulhi(groups[i] * 0x9e3779b1U, slots);
      std::uint32_t owner = peek(tags + slot);
      if (owner == no_index) owner = atomicCAS(tags + slot, no_index, groups[i]);
      cells[i] =
          groups[i] != no_index && (owner == no_index || owner == groups[i]) ? slot : no_index;
    }
  }
};

/// Where groups that miss the cache go first: `width` words for each group of a launch, holding
/// 32-bit digits with no carries. That is half as dear as the table, whose atomics must return.
struct spill_table {
  std::uint64_t* words = nullptr;
  std::uint32_t width = 0;
  std::uint32_t first_group = 0;
  /// If not zero, each of this many groups has a 32-bit word instead, and after those a byte for
  /// its carries. That is slower, but more groups stay in L2.
  std::uint32_t compact = 0;
  /// If not negative, each group has a `pair` instead, whose base this is. That holds more of a
  /// float in two words, so that twice as many groups stay in L2.
  int pair_base = -1;

  using pair = word_pair<0>;

  [[nodiscard]] CROSSFOOT_INLINE pair* pairs() const noexcept {
    return reinterpret_cast<pair*>(words);
  }

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t* compact_words() const noexcept {
    return reinterpret_cast<std::uint32_t*>(words);
  }

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t* carry_word(std::size_t place) const noexcept {
    return compact_words() + compact + place / 4;
  }

  /// The bytes of a carry word are signed digits.
  [[nodiscard]] CROSSFOOT_INLINE static int carries(std::uint32_t word,
                                                    std::size_t place) noexcept {
    return static_cast<int>((word + 0x80808080U) >> place % 4 * 8 & 0xff) - 128;
  }
};

/// One measure. Digits [first_digit, first_digit + digit_count) of it are cached, and the table's
/// window takes every term that lies within them.
struct cached_table {
  digit_table table;
  int first_digit;
  int digit_count;
  std::uint32_t offset;  ///< Where its words begin in shared memory.
  spill_table spill;     ///< Its digits also start at `first_digit`.

  /// Adds terms of at most `Bits` bits, which are zero where there is no group. They are finite,
  /// and those that the table's window does not take are left out. Returns whether there were any.
  /// The whole warp must call. Only with `Pairs` may the spill table have those.
  template <int Bits, bool Pairs = false, class Term, int Items>
  __device__ __forceinline__ bool add(cache_layout const& layout, std::uint32_t const* groups,
                                      std::uint32_t const* cells,
                                      Term const (&terms)[Items]) const noexcept {
    // First choice: the cache in shared memory.
    constexpr int short_digits = digits_touched<std::uint32_t, Term, Bits>;
    shifted_term<std::uint32_t, short_digits> short_terms[Items];
    bool cached[Items];
    bool all_cached = true;
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      short_terms[i] = cut_term<std::uint32_t, short_digits>(terms[i]);
      if (Term::floating) short_terms[i].first -= first_digit;
      cached[i] = cells[i] != no_index && short_terms[i].first >= 0 &&
                  short_terms[i].first + short_digits <= digit_count;
      all_cached &= cached[i];
    }
    add_terms(words(), layout.cells(), digit_count, cells, short_terms, cached,
              [&](int i, int owed) { add_to_table(groups[i], owed, digit_count); });
    if (__all_sync(all_lanes, all_cached)) return false;

    // Second choice: the spill table in L2.
    bool waiting[Items];
    bool any_waiting = false;
    if constexpr (short_digits == 1) {
      if (spill.compact != 0) {
        std::uint32_t places[Items];
        int carries[Items] = {};
#pragma unroll
        for (int i = 0; i < Items; ++i) {
          waiting[i] = !cached[i] && !is_zero(terms[i].value);
          places[i] = groups[i] - spill.first_group;
        }
        add_terms(spill.compact_words(), 0U, 1, places, short_terms, waiting,
                  [&](int i, int owed) { carries[i] = owed; });
        std::uint32_t old[Items];
#pragma unroll
        for (int i = 0; i < Items; ++i) {
          old[i] = places[i];  // As in `add_terms`.
          if (carries[i] != 0)
            old[i] = atomicAdd(spill.carry_word(places[i]), static_cast<std::uint32_t>(carries[i])
                                                                << places[i] % 4 * 8);
        }
#pragma unroll
        for (int i = 0; i < Items; ++i) {
          int const held = spill.carries(old[i], places[i]) + carries[i];
          if (held < -128 || held > 127) mend_carries(places[i], old[i], carries[i]);
        }
        return false;
      }
    }
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      waiting[i] = !cached[i] && !is_zero(terms[i].value);
      if (Pairs && spill.pair_base >= 0) {
        waiting[i] &= !add_to_pair(groups[i], terms[i], waiting[i]);
      } else if (short_digits <= spill.width) {
        bool const fits = short_terms[i].first >= 0 && short_terms[i].first + short_digits <=
                                                           lesser<int>(spill.width, digit_count);
        add_by_lanes(spill.words, spill.width, groups[i] - spill.first_group, short_terms[i],
                     waiting[i] && fits);
        waiting[i] &= !fits;
      }
      any_waiting |= waiting[i];
    }
    if (!any_waiting) return false;

    // Last: the table itself, which takes whatever its window does.
    constexpr int long_digits = digits_touched<std::uint64_t, Term, Bits>;
    shifted_term<std::uint64_t, long_digits> long_terms[Items];
    bool direct[Items];
    bool missed = false;
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      long_terms[i] = cut_term<std::uint64_t, long_digits>(terms[i]);
      if (Term::floating) long_terms[i].first -= table.window.first;
      direct[i] = waiting[i] && table.window.takes(terms[i]);
      missed |= waiting[i] && !direct[i];
    }
    add_terms(table.words, table.stride, table.window.count, groups, long_terms, direct,
              [](int, int) {});
    return missed;
  }

  /// Adds fixed-point terms in as few digits as the whole warp, which must call, allows. Amounts
  /// are mostly far narrower than their type, and each digit saved is an atomic saved.
  template <class Term, int Items>
  __device__ __forceinline__ void add_narrowed(cache_layout const& layout,
                                               std::uint32_t const* groups,
                                               std::uint32_t const* cells,
                                               Term const (&terms)[Items]) const noexcept {
    std::uint32_t past_32 = 0;
    bool within_64 = true;
#pragma unroll
    for (Term const& term : terms) {
      past_32 |= static_cast<std::uint32_t>((term.value[0] + (1U << 31)) >> 32);
      within_64 &= fits_signed<1>(term.value);
    }
    if (!__all_sync(all_lanes, within_64)) {
#pragma unroll
      for (int i = 0; i < Items; i += 2) {  // Two at a time, to spare registers.
        Term const pair[] = {terms[i], terms[i + 1]};
        add<Term::bits>(layout, groups + i, cells + i, pair);
      }
    } else if (__any_sync(all_lanes, past_32 != 0)) {
      add<64>(layout, groups, cells, terms);
    } else {
      add<32>(layout, groups, cells, terms);
    }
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

  /// The whole warp calls this. Returns whether the pair took the term.
  template <class Term>
  __device__ __forceinline__ bool add_to_pair(std::uint32_t group, Term const& x,
                                              bool chosen) const noexcept {
    using pair = spill_table::pair;
    chosen &= pair::takes(x, spill.pair_base) && table.window.takes(x);
    pair const addend = chosen ? pair::of(x, spill.pair_base) : pair{};
    pair const old = addend.add_to(spill.pairs() + (group - spill.first_group), lane_index());
    if (addend.overflows(old)) mend_pair(group, addend, old);
    return chosen;
  }

  __device__ __noinline__ void mend_pair(std::uint32_t group, spill_table::pair addend,
                                         spill_table::pair old) const noexcept {
    for (int i = 0; i < 2; ++i) {
      table.add_at(group, signed_digit(addend.lost_value(old), i), spill.pair_base + 64 * i,
                   atomic_add_word{});
    }
  }

  /// A byte overflowed into its neighbours. The table makes up what each group gained or lost by
  /// it.
  __device__ __noinline__ void mend_carries(std::uint32_t place, std::uint32_t old,
                                            int carry) const noexcept {
    std::uint32_t const now = old + (static_cast<std::uint32_t>(carry) << place % 4 * 8);
    for (std::uint32_t other = place; other / 4 == place / 4 && other < spill.compact; ++other) {
      int const change = spill.carries(now, other) - spill.carries(old, other);
      add_to_table(spill.first_group + other, (other == place ? carry : 0) - change, 1);
    }
  }

  __device__ __noinline__ void add_to_table(std::uint32_t group, std::int64_t value,
                                            int digit) const noexcept {
    table.add_at(group, static_cast<std::uint64_t>(value), 32 * (first_digit + digit),
                 atomic_add_word{});
  }
};

}  // namespace crossfoot::detail
