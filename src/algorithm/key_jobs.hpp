// The hash table that numbers distinct keys, and the steps on it.
//
// A key of several columns takes a table for each: an entry pairs a column's value with the id
// that the columns before it were given, its parent.
#pragma once

#include "algorithm/atomics.hpp"
#include "algorithm/id_ref.hpp"

namespace crossfoot::detail {

/// Every key is legal, so it is `state` that tells an empty slot.
struct alignas(16) key_slot {
  static constexpr std::uint32_t empty = 0;
  /// While keys are being entered: this, plus the row that has claimed the slot.
  static constexpr std::uint32_t claimed = std::uint32_t{1} << 31;

  std::uint64_t value;   ///< Biased so that unsigned order is the key's; zero if null.
  std::uint32_t prefix;  ///< Twice the parent, plus one if null.
  std::uint32_t state;   ///< Else the id plus one.

  [[nodiscard]] CROSSFOOT_INLINE bool same_key(key_slot const& other) const noexcept {
    return value == other.value && prefix == other.prefix;
  }

  /// Whether a search for `key` goes on past this slot. If not, its id is `state` - 1, or none.
  [[nodiscard]] CROSSFOOT_INLINE bool blocks(key_slot const& key) const noexcept {
    return state != empty && !same_key(key);
  }
};

/// Open addressing with linear probing, at most half full between insertions.
struct key_table {
  key_slot* slots = nullptr;
  key_slot* entries = nullptr;  ///< The keys by id.
  std::uint32_t mask = 0;       ///< The number of slots, less one.
  std::uint64_t multiplier = 0;

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t home(key_slot const& key) const noexcept {
    std::uint64_t const first = (key.value + key.prefix * 0xd6e8feb86659fd93) * multiplier;
    return static_cast<std::uint32_t>((first ^ first >> 32) * multiplier >> 32) & mask & ~1U;
  }

  /// No thread may be inserting.
  [[nodiscard]] CROSSFOOT_INLINE key_slot read(std::uint32_t slot) const noexcept {
#ifdef __CUDA_ARCH__
    return __builtin_bit_cast(key_slot, __ldg(reinterpret_cast<ulonglong2 const*>(slots + slot)));
#else
    return slots[slot];
#endif
  }

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t after(std::uint32_t slot) const noexcept {
    return (slot + 1) & mask;
  }
};

/// The rows whose keys a lookup did not find. `*count` goes on past `capacity`.
///
/// A row that has the key of the missed row before it may set `*repeats` instead of being listed.
/// In sorted input nearly every row is one, and a second lookup costs it far less than entering it.
struct miss_list {
  std::uint32_t* rows;
  std::uint32_t* count;
  std::uint32_t* repeats;
  std::uint32_t capacity;
};

/// One key column of a batch, and the ids that its rows get.
struct key_rows {
  input_ref keys;
  void const* parents;  ///< Null for the first column. May not be `ids`.
  void* ids;
  int id_width;  ///< Of both: 2 or 4.

  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t bias() const noexcept {
    return keys.zero_extend ? 0 : std::uint64_t{1} << (8 * keys.width - 1);
  }

  [[nodiscard]] CROSSFOOT_INLINE std::uint32_t load_id(void const* from,
                                                       std::size_t row) const noexcept {
    return id_width == 4 ? load_row<std::uint32_t>(from, row) : load_row<std::uint16_t>(from, row);
  }

  CROSSFOOT_INLINE void store_id(std::size_t row, std::uint32_t id) const noexcept {
    if (id_width == 4) {
      static_cast<std::uint32_t*>(ids)[row] = id;
    } else {
      static_cast<std::uint16_t*>(ids)[row] = static_cast<std::uint16_t>(id);
    }
  }

  /// `bits` are those of the row, zero-extended.
  [[nodiscard]] CROSSFOOT_INLINE key_slot key(std::size_t row, std::uint64_t bits) const noexcept {
    std::uint32_t const prefix = parents != nullptr ? 2 * load_id(parents, row) : 0;
    return keys.validity[row] ? key_slot{bits ^ bias(), prefix, 0} : key_slot{0, prefix + 1, 0};
  }

  [[nodiscard]] CROSSFOOT_INLINE key_slot key(std::size_t row) const noexcept {
    return key(row, value(row) ^ bias());
  }

  /// Biased, whether or not the row is null.
  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t value(std::size_t row) const noexcept {
    return bias() ^ (keys.width == 8 ? load_row<std::uint64_t>(keys.data, row)
                                     : load_row<std::uint32_t>(keys.data, row));
  }
};

/// Enters the keys of missed rows, in three steps with a job each. A slot is claimed by a row and
/// compared through that row, so no thread waits for another or reads what another is writing.
/// The table has an empty slot for each of them.
struct insert_keys {
  enum class step : std::uint8_t { claim, number, assign };

  step now;
  key_table table;
  key_rows rows;
  std::uint32_t const* missed;
  std::uint32_t* places;  ///< For each: its key's slot, plus `claimed` if this row claimed it.
  std::uint32_t known;
  std::uint32_t* added;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    std::uint32_t const row = missed[index];
    if (now == step::claim) {
      places[index] = claim(row);
      return;
    }
    bool const owner = places[index] >= key_slot::claimed;
    key_slot& slot = table.slots[places[index] % key_slot::claimed];
    if (now == step::assign && !owner) rows.store_id(row, slot.state - 1);
    if (now == step::assign || !owner) return;
    key_slot key = rows.key(row);
    key.state = known + fetch_add(added, 1) + 1;
    slot = table.entries[key.state - 1] = key;
    rows.store_id(row, key.state - 1);
  }

 private:
  CROSSFOOT_INLINE std::uint32_t claim(std::uint32_t row) const noexcept {
    key_slot const key = rows.key(row);
    for (std::uint32_t at = table.home(key);; at = table.after(at)) {
      std::uint32_t* const word = &table.slots[at].state;
      std::uint32_t state = load_stale(word);
      if (state == key_slot::empty) state = compare_swap(word, state, key_slot::claimed + row);
      if (state == key_slot::empty) return key_slot::claimed + at;
      // An older key is not this one, or the lookup would have found it.
      if (state >= key_slot::claimed && rows.key(state - key_slot::claimed).same_key(key))
        return at;
    }
  }
};

/// Puts each entry into a table that starts empty. Entries are distinct, so none is compared.
struct rehash_keys {
  key_table table;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t id) const noexcept {
    key_slot const key = table.entries[id];
    std::uint32_t at = table.home(key);
    while (compare_swap(&table.slots[at].state, key_slot::empty,
                        static_cast<std::uint32_t>(id + 1)) != key_slot::empty) {
      at = table.after(at);
    }
    table.slots[at].value = key.value;
    table.slots[at].prefix = key.prefix;
  }
};

/// Fills the arrays for one of two stable sorts: first all ids by value, then by prefix, in which
/// parents count by their `ranks`.
struct write_sort_keys {
  key_slot const* entries;
  bool by_prefix;
  std::uint32_t const* ranks;
  std::uint64_t* keys;
  std::uint32_t* ids;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    if (!by_prefix) ids[index] = static_cast<std::uint32_t>(index);
    key_slot const key = entries[ids[index]];
    keys[index] = !by_prefix ? key.value
                             : (ranks != nullptr ? 2 * ranks[key.prefix / 2] : 0) + key.prefix % 2;
  }
};

/// Inverts a permutation.
struct write_ranks {
  std::uint32_t const* order;
  std::uint32_t* ranks;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    ranks[order[index]] = static_cast<std::uint32_t>(index);
  }
};

/// Writes the value of each of `ids`, and its parent if there is a place for that.
struct decode_keys {
  key_slot const* entries;
  id_ref ids;
  std::uint64_t bias;
  output_ref out;
  std::uint32_t* parents;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    key_slot const key = entries[ids[row]];
    out.store(row, wide<1>{key.value ^ bias});
    if (key.prefix % 2 != 0) out.store_null(row);
    if (parents != nullptr) parents[row] = key.prefix / 2;
  }
};

}  // namespace crossfoot::detail
