// Looking up, sorting and comparing keys on host threads.
#include "cpu/cpu_backend.hpp"

#include <numeric>

namespace crossfoot::detail {

void cpu_backend::find_keys(key_table const& table, key_rows const& rows, std::size_t first,
                            std::size_t count, miss_list const& misses) {
  int const parts = parts_for(count, 8192);
  parallel(parts, [=](int part) {
    // The slots of a block are all requested before any is read, so that their misses overlap.
    constexpr std::size_t block = 64;
    key_slot keys[block];
    std::uint32_t slots[block];
    std::uint32_t missed[block];
    row_range const range = row_range{first, first + count}.part(part, parts);
    for (std::size_t start = range.first; start < range.last; start += block) {
      std::size_t const size = std::min(block, range.last - start);
      for (std::size_t i = 0; i < size; ++i) {
        keys[i] = rows.key(start + i);
        slots[i] = table.home(keys[i]);
        __builtin_prefetch(table.slots + slots[i]);
      }
      std::uint32_t missing = 0;
      for (std::size_t i = 0; i < size; ++i) {
        while (table.slots[slots[i]].blocks(keys[i])) slots[i] = table.after(slots[i]);
        std::uint32_t const state = table.slots[slots[i]].state;
        rows.store_id(start + i, state - 1);
        if (state != key_slot::empty) continue;
        if (i != 0 && keys[i - 1].same_key(keys[i])) {
          raise_to(misses.repeats, 1);
        } else {
          missed[missing++] = static_cast<std::uint32_t>(start + i);
        }
      }
      if (missing == 0) continue;
      std::uint32_t const at = fetch_add(misses.count, missing);
      if (at < misses.capacity)
        std::copy_n(missed, std::min(missing, misses.capacity - at), misses.rows + at);
    }
  });
}

void cpu_backend::sort_ids(std::uint64_t* keys, std::uint32_t* ids, std::size_t count, int) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> pairs(count);
  for (std::size_t i = 0; i < count; ++i) pairs[i] = {keys[i], ids[i]};
  std::ranges::stable_sort(pairs, {}, &decltype(pairs)::value_type::first);
  for (std::size_t i = 0; i < count; ++i) ids[i] = pairs[i].second;
}

void cpu_backend::mark_heads(input_ref const& keys, std::size_t rows, std::uint32_t* heads) {
  row_range const words{0, divide_up<std::size_t>(rows, 32)};
  int const parts = parts_for(words.size(), 512);
  parallel(parts, [=](int part) {
    row_range const mine = words.part(part, parts);
    for (std::size_t row = std::max<std::size_t>(32 * mine.first, 1);
         row < std::min(32 * mine.last, rows); ++row) {
      if (starts_run(keys, row)) heads[row / 32] |= 1U << row % 32;
    }
  });
}

void cpu_backend::exclusive_sums(std::uint32_t* counts, std::size_t size) {
  std::exclusive_scan(counts, counts + size, counts, 0U);
}

}  // namespace crossfoot::detail
