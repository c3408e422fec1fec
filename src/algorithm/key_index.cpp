#include "algorithm/key_index.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

namespace crossfoot::detail {
namespace {

constexpr std::size_t first_slots = std::size_t{1} << 13;
constexpr std::size_t max_slots = std::size_t{1} << 31;

std::uint32_t* words_of(column const& ids) {
  return static_cast<std::uint32_t*>(column_access::output(ids).data);
}

/// Another for each index, so that no fixed set of keys collides in every run.
std::uint64_t fresh_multiplier() {
  auto const ticks =
      static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  return 0x9e3779b97f4a7c15 ^ (ticks * 0xd6e8feb86659fd93 >> 8 & ~std::uint64_t{1});
}

}  // namespace

key_index::key_index(std::shared_ptr<backend> on, std::string operation,
                     std::vector<type> const& columns)
    : backend_{std::move(on)}, operation_{std::move(operation)} {
  for (type const of : columns) {
    level& keys = levels_.emplace_back(level{of});
    keys.table.multiplier =
        backend_->tuned.collide ? std::uint64_t{1} << 36 | 1 : fresh_multiplier();
  }
}

std::vector<type> key_index::types() const {
  std::vector<type> types;
  for (level const& keys : levels_) types.push_back(keys.of);
  return types;
}

void key_index::resize(level& keys, std::size_t slots) {
  if (keys.count > max_slots / 2)
    throw_bad_argument(operation_, "there are more than 2^30 distinct keys");
  slots = std::min(slots, max_slots);
  level larger = keys;
  larger.slots = backend_->allocate_filled(slots * sizeof(key_slot));
  larger.entries = backend_->allocate(slots / 4 * 3 * sizeof(key_slot));
  larger.table = {static_cast<key_slot*>(larger.slots.get()),
                  static_cast<key_slot*>(larger.entries.get()),
                  static_cast<std::uint32_t>(slots - 1), keys.table.multiplier};
  backend_->copy_in(larger.entries.get(), keys.entries.get(), keys.count * sizeof(key_slot));
  backend_->run(rehash_keys{larger.table}, keys.count);
  keys = std::move(larger);
}

bool key_index::look_up(level& keys, key_rows const& rows, std::size_t first, std::size_t count) {
  // Even if all missed keys differ, they leave a quarter of the slots empty.
  auto const capacity =
      static_cast<std::uint32_t>(std::min(keys.slot_count() / 4 * 3 - keys.count, count));
  struct {
    std::uint32_t missed, repeats, added;
  } counted{};
  buffer const memory =
      backend_->allocate(sizeof counted + std::size_t{2} * capacity * sizeof(std::uint32_t));
  auto* const counters = static_cast<std::uint32_t*>(memory.get());
  backend_->fill(counters, 0, sizeof counted);
  miss_list const misses{counters + 3, counters, counters + 1, capacity};
  backend_->find_keys(keys.table, rows, first, count, misses);
  backend_->copy_out(&counted, counters, sizeof counted);
  std::uint32_t const missed = counted.missed;
  if (missed == 0) return true;

  using enum insert_keys::step;
  for (auto const step : {claim, number, assign}) {
    backend_->run(insert_keys{step, keys.table, rows, misses.rows, misses.rows + capacity,
                              keys.count, counters + 2},
                  std::min(missed, capacity));
  }
  backend_->copy_out(&counted, counters, sizeof counted);
  keys.count += counted.added;
  if (counted.repeats != 0 && missed <= capacity) {
    backend_->find_keys(keys.table, rows, first, count, misses);
  }
  if (keys.count > keys.slot_count() / 2) resize(keys, 4 * keys.slot_count());
  return missed <= capacity;
}

/// A lookup only reads the table, which is fast, and entering a missed row is not. So the stretches
/// of rows start short and lengthen, and most rows meet a table that already has their key.
bool key_index::encode(level& keys, key_rows const& rows, std::size_t count) {
  // On a GPU an empty table costs little beside the rows, and saves several rounds of growing.
  std::size_t const roomy =
      backend_->is_host()
          ? first_slots
          : std::bit_floor(std::clamp(count / 128, first_slots, std::size_t{1} << 21));
  for (std::size_t first = 0, stretch = std::size_t{1} << 15; first < count;) {
    std::size_t const size = std::min(stretch, count - first);
    std::size_t const known = keys.count;
    std::size_t const least = known <= 4096 ? std::min(roomy, std::size_t{1} << 17) : roomy;
    if (keys.slot_count() < least) resize(keys, least);
    bool const complete = look_up(keys, rows, first, size);
    if (rows.id_width == 2 && keys.count > narrow_ids) return false;
    if (!complete) {
      stretch = keys.slot_count() / 4;
      continue;
    }
    first += size;
    bool const settled = keys.count - known <= size / 32 && first >= std::size_t{4} * keys.count;
    stretch = std::min(stretch * (!settled                                    ? 2
                                  : keys.count == known || keys.count <= 4096 ? 8192
                                                                              : 32),
                       count);
  }
  return true;
}

encoded_keys key_index::encode(std::span<column_view const> keys) {
  std::size_t const rows = keys.front().size();
  // Ids of 16 bits save a tenth of all memory traffic.
  for (int width = size() <= narrow_ids ? 2 : 4;; width = 4) {
    buffer ids;
    bool fits = true;
    for (std::size_t i = 0; fits && i < levels_.size(); ++i) {
      buffer const parents = std::exchange(ids, backend_->allocate(rows * width));
      levels_[i].nullable |= keys[i].validity() != nullptr;
      fits = encode(levels_[i], {input_ref{keys[i]}, parents.get(), ids.get(), width}, rows);
    }
    if (fits)
      return {ids,
              {id_ref::source::stored,
               width,
               ids.get(),
               {},
               static_cast<std::uint32_t>(size()),
               0,
               {}}};
  }
}

column ranks_of(backend& on, column const& order) {
  column ranks = column_access::make(on, order.size(), type::int32());
  on.run(write_ranks{words_of(order), words_of(ranks)}, order.size());
  return ranks;
}

column key_index::sorted() const {
  std::optional<column> order;
  for (level const& keys : levels_) {
    std::optional<column> const parents =
        order ? std::optional{ranks_of(*backend_, *order)} : std::nullopt;
    order = column_access::make(*backend_, keys.count, type::int32());
    buffer const memory = backend_->allocate(keys.count * sizeof(std::uint64_t));
    auto* const sort_keys = static_cast<std::uint64_t*>(memory.get());
    auto const sort = [&](bool by_prefix, std::size_t bits) {
      backend_->run(
          write_sort_keys{keys.table.entries, by_prefix, parents ? words_of(*parents) : nullptr,
                          sort_keys, words_of(*order)},
          keys.count);
      backend_->sort_ids(sort_keys, words_of(*order), keys.count, static_cast<int>(bits));
    };
    sort(false, 8 * keys.of.size());
    if (parents || keys.nullable) sort(true, 1 + (parents ? std::bit_width(parents->size()) : 0));
  }
  return *order;
}

std::vector<column> key_index::decode(id_ref ids, std::size_t count) const {
  std::vector<column> columns;
  column const parents =
      column_access::make(*backend_, levels_.size() > 1 ? count : 0, type::int32());
  for (std::size_t i = levels_.size(); i-- > 0; ids = id_ref::of(parents, id_ref::none)) {
    level const& keys = levels_[i];
    column const& out =
        columns.emplace_back(column_access::make(*backend_, count, keys.of, keys.nullable));
    std::uint64_t const bias = key_rows{input_ref{out}, nullptr, nullptr, 0}.bias();
    backend_->run(decode_keys{keys.table.entries, ids, bias, column_access::output(out),
                              i > 0 ? words_of(parents) : nullptr},
                  count);
  }
  std::ranges::reverse(columns);
  return columns;
}

}  // namespace crossfoot::detail
