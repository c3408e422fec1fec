#include "algorithm/key_index.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

namespace crossfoot::detail {
namespace {

constexpr std::size_t first_slots = std::size_t{1} << 13;
constexpr std::size_t max_slots = std::size_t{1} << 31;
constexpr std::size_t narrow_ids = 0xffff;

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
    resize(keys, first_slots);
  }
}

std::vector<type> key_index::types() const {
  std::vector<type> types;
  for (level const& keys : levels_) types.push_back(keys.of);
  return types;
}

void key_index::resize(level& keys, std::size_t slots) {
  if (slots > max_slots) throw_bad_argument(operation_, "there are more than 2^30 distinct keys");
  level larger = keys;
  larger.slots = backend_->allocate_filled(slots * sizeof(key_slot));
  larger.entries = backend_->allocate(slots / 2 * sizeof(key_slot));
  larger.table = {static_cast<key_slot*>(larger.slots.get()),
                  static_cast<key_slot*>(larger.entries.get()),
                  static_cast<std::uint32_t>(slots - 1), keys.table.multiplier};
  backend_->copy_in(larger.entries.get(), keys.entries.get(), keys.count * sizeof(key_slot));
  backend_->run(rehash_keys{larger.table}, keys.count);
  keys = std::move(larger);
}

void key_index::insert(level& keys, key_rows const& rows, std::size_t first, std::size_t count) {
  buffer const counter = backend_->allocate(sizeof keys.count);
  for (std::uint32_t reached = 0;;) {
    auto const limit = static_cast<std::uint32_t>(keys.limit());
    backend_->copy_in(counter.get(), &keys.count, sizeof keys.count);
    backend_->run(
        insert_keys{keys.table, rows, first, static_cast<std::uint32_t*>(counter.get()), limit},
        count);
    backend_->copy_out(&reached, counter.get(), sizeof reached);
    keys.count = std::min(reached, limit);
    if (reached <= limit) return;
    resize(keys, 8 * keys.limit());
  }
}

/// Lookups only read the table, which is fast; inserts then visit the rows that they missed. The
/// stretches of rows start short and lengthen, so that most rows meet a table that has their key.
bool key_index::encode(level& keys, key_rows const& rows, std::size_t count) {
  for (std::size_t first = 0, stretch = std::size_t{1} << 15; first < count;) {
    std::size_t const size = std::min(stretch, count - first);
    std::size_t const known = keys.count;
    if (!backend_->find_keys(keys.table, rows, first, size)) insert(keys, rows, first, size);
    if (rows.id_width == 2 && keys.count > narrow_ids) return false;
    first += size;
    bool const settled = keys.count - known <= size / 16;
    stretch = settled ? count : 4 * stretch;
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
