// The memory behind `group_sums`.
//
// A group's accumulator is the sum of two parts. Its `word_pair` takes ordinary values at the cost
// of one atomic. Its fields, which are the counts and words of an `exact_sum`, take everything
// else. The compact form keeps only the row count and the middle words for every group. The other
// fields lie in a hash table of spare accumulators, which only the groups that need one enter.
#pragma once

#include <crossfoot/device/atomic_add.cuh>
#include <crossfoot/device/detail/word_pair.cuh>

namespace crossfoot::detail {

struct table_header {
  // The values that had no group, and the highest of their ids read as unsigned.
  std::uint64_t strays;
  std::uint64_t stray_id;
  std::uint64_t spares_wanted;
  std::uint32_t base_after;  ///< One more than the base of all pairs, once a float has set it.
  std::uint32_t unused;
};

template <class T>
class accumulator_table {
  using storage = typename element<T>::storage;
  using pair = word_pair<10>;

 public:
  using term_type = term_t<storage>;
  static constexpr int word_count = sum_state<storage>::word_count;
  /// The words of the compact form. For a double they hold the bits from 2^-178 up to 2^77, and for
  /// a float all up to 2^106.
  static constexpr int compact_first = std::is_same_v<T, double> ? 14 : 0;
  static constexpr int compact_words = lesser(word_count, 4);

  table_header* header = nullptr;  ///< The pairs follow it, then the fields, then the spares.
  std::size_t groups = 0;
  bool compact = false;
  std::size_t spares = 0;  ///< The hash table has twice as many places.

  /// In words, with the header.
  [[nodiscard]] std::size_t size() const noexcept {
    return sizeof *header / 8 + (2 + kept_fields()) * groups + 2 * spares * spare_size;
  }

  /// The same field of all groups lies together, so the few that most rows touch take the least
  /// cache.
  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t* fields() const noexcept {
    return reinterpret_cast<std::uint64_t*>(header + 1) + 2 * groups;
  }

  /// Whether `id` is a group. If not, it is noted.
  template <std::integral Id>
  [[nodiscard]] __device__ __forceinline__ bool admits(Id id) const noexcept {
    static_assert(sizeof id <= 8);
    if (static_cast<std::uint64_t>(id) < groups) return true;
    atomic_add_word{}(&header->strays, std::uint64_t{1});
    atomicMax(reinterpret_cast<unsigned long long*>(&header->stray_id),
              static_cast<std::uint64_t>(id));
    return false;
  }

  __device__ __forceinline__ void add(std::uint32_t group, term_type const& x) const noexcept {
    // Pairs need a whole warp. Lanes that share groups do better to add up first.
    constexpr std::size_t few_groups = 64;
    joined_rows<3> rest{};
    if (__activemask() == all_lanes &&
        __all_sync(all_lanes,
                   (groups > few_groups) & (group != __shfl_xor_sync(all_lanes, group, 1)))) {
      if (add_to_pair(group, x, rest)) return;
    } else if (auto const joined = join_rows(fields() + group, x); joined.rows != 0) {
      rest = {joined.rows, joined.first, sign_extend<3>(joined.value)};
    }
    atomic_add_word{}(fields() + group, static_cast<std::uint64_t>(rest.rows));
    add_from(group, 4 + rest.first, rest.value, static_cast<int>(x.kind));
  }

  /// If a value had no group, or the spares ran out, any group might lack a value. So every group
  /// then gets an invalid row.
  [[nodiscard]] __device__ accumulator<T> operator[](std::size_t group) const noexcept {
    accumulator<T> sum;
    auto& state = access::state(sum);
    std::uint64_t const lost = header->strays + (header->spares_wanted > spares ? 1 : 0);
    std::uint64_t const* const spare = lost == 0 ? find_spare<false>(group) : nullptr;
    for (int field = 0; field < 4 + word_count; ++field) {
      std::uint64_t const* const kept = kept_field(group, field);
      (field < 4 ? state.counts[field] : state.words[field - 4]) =
          (kept != nullptr    ? *kept
           : spare != nullptr ? spare[field]
                              : 0) +
          (field < 2 ? lost : 0);
    }
    pair const own = pairs()[group];
    int const base = term_type::floating ? static_cast<int>(header->base_after) - 1 : 0;
    state.counts[0] += own.words[0] & pair::count_mask;
    own.read([&](std::int64_t value, int position) { state.add_at(value, base + position); });
    return sum;
  }

 private:
  /// In words. The first holds the owner's group plus one, or 0 if free, and the fields follow.
  static constexpr int spare_size = 1 + 4 + word_count;

  [[nodiscard]] __device__ __forceinline__ pair* pairs() const noexcept {
    return reinterpret_cast<pair*>(header + 1);
  }

  [[nodiscard]] CROSSFOOT_INLINE int kept_fields() const noexcept {
    return compact ? 1 + compact_words : 4 + word_count;
  }

  /// Null if the field is in a spare.
  [[nodiscard]] __device__ __forceinline__ std::uint64_t* kept_field(std::size_t group,
                                                                     int field) const noexcept {
    int const place = compact && field != 0 ? field - 3 - compact_first : field;
    return field == 0 || (place > 0 && place < kept_fields()) ? fields() + place * groups + group
                                                              : nullptr;
  }

  /// The fields of a group's spare, which it first takes if it `Claims`. Null if it has none.
  template <bool Claims>
  [[nodiscard]] __device__ std::uint64_t* find_spare(std::size_t group) const noexcept {
    std::size_t place = __umul64hi(group * 0x9e3779b97f4a7c15, 2 * spares);
#pragma unroll 1
    for (std::size_t left = 2 * spares; left != 0; --left) {
      std::uint64_t* const spare = fields() + kept_fields() * groups + place * spare_size;
      std::uint64_t owner = Claims ? peek(spare) : *spare;
      if (owner == 0 && !Claims) return nullptr;
      if (owner == 0) owner = atomicCAS(reinterpret_cast<unsigned long long*>(spare), 0, group + 1);
      if (owner == 0) atomic_add_word{}(&header->spares_wanted, std::uint64_t{1});
      if (owner == 0 || owner == group + 1) return spare + 1;
      // The results fail from here on, and searches in a table that fills up would take ever
      // longer.
      if (Claims && peek(&header->spares_wanted) > spares) return nullptr;
      place = place + 1 < 2 * spares ? place + 1 : 0;
    }
    if (Claims) atomic_add_word{}(&header->spares_wanted, std::uint64_t{1});
    return nullptr;
  }

  /// Adds signed `value` to the words from `field` on, and 1 to the field `special` unless that is
  /// 0. The loop stays rolled, to spare the registers of the user's kernel.
  __device__ __forceinline__ void add_from(std::uint32_t group, int field, wide<3> value,
                                           int special) const noexcept {
#pragma unroll 1
    while (special != 0 || (!is_zero(value) && field < 4 + word_count)) {
      std::uint64_t const digit = special != 0 ? 1 : value[0];
      std::uint64_t const old = add_to_field(group, special != 0 ? special : field, digit);
      if (special == 0) {
        // The word took the digit as signed, and may have overflowed in the digit's direction.
        std::int64_t const negative = digit >> 63, wrapped = wraps(old, digit) ? 1 : 0;
        value = sign_extend<3>(wide<2>{value[1], value[2]} +
                               to_wide(negative != 0 ? 1 - wrapped : wrapped));
        ++field;
      }
      special = 0;
    }
  }

  /// Returns what the field held.
  __device__ __forceinline__ std::uint64_t add_to_field(std::uint32_t group, int field,
                                                        std::uint64_t addend) const noexcept {
    if (addend == 0) return 0;
    std::uint64_t* word = kept_field(group, field);
    if (word == nullptr) {
      word = find_spare<true>(group);
      if (word == nullptr) return 0;
      word += field;
    }
    return atomic_add_word{}(word, addend);
  }

  /// The whole warp calls this. Returns true if the pair took all of the term. Otherwise `rest`
  /// gets what the fields must take: the term itself, or what an overflow of the pair lost.
  __device__ __forceinline__ bool add_to_pair(std::uint32_t group, term_type const& x,
                                              joined_rows<3>& rest) const noexcept {
    int const base = base_for(x);
    bool const taken = base >= 0 && pair::takes(x, base);
    pair const addend = taken ? pair::of(x, base) : pair{};
    pair const old = addend.add_to(pairs() + group, thread_rank());
    if (taken && !addend.overflows(old)) return true;
    int const position = !term_type::floating ? 0 : taken ? base : x.position;
    wide<2> const value = taken ? addend.lost_value(old) : sign_extend<2>(x.value);
    rest = {taken ? addend.lost_count(old) : 1, position / 64,
            sign_extend<3>(value) << position % 64};
    return false;
  }

  /// The base of all pairs, or -1 while there is none. The first warp with a float other than zero
  /// sets it, and only the speed depends on that. The whole warp calls this.
  __device__ __forceinline__ int base_for(term_type const& x) const noexcept {
    if constexpr (!term_type::floating) return 0;
    // Once it is set it stays, so L1 may answer.
    std::uint32_t base_after = __ldca(&header->base_after);
    if (__any_sync(all_lanes, base_after == 0)) {
      int const own = is_zero(x.value) ? -1 : x.position;
      int const highest = warp_greatest(own);
      // The pair leaves 14 binades for larger values to come, and lies within the words that every
      // group has, so that whether a group needs a spare does not depend on the base.
      int const lowest = compact ? 64 * compact_first : 0;
      int const end = 64 * (compact ? compact_first + compact_words : word_count);
      int const wanted = highest + 14 - pair::span<term_type>;
      if (own >= 0 && own == highest)
        atomicCAS(&header->base_after, 0, greater(lesser(wanted, end - 128), lowest) + 1);
      __syncwarp();
      base_after = peek(&header->base_after);
    }
    return static_cast<int>(base_after) - 1;
  }
};

}  // namespace crossfoot::detail
