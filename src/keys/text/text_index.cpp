#include "keys/text/text_index.hpp"

#include "keys/kernels.hpp"

#include <algorithm>
#include <numeric>

namespace crossfoot::detail {
namespace {

/// As `backend::regrow`. On a GPU it clears the new elements, because compute-sanitizer reports a
/// read of unset memory even if the value is not used.
template <class T>
buffer_of<T> regrow_with_zeros(backend& on, buffer_of<T> const& old, std::size_t kept,
                               std::size_t count) {
  buffer_of<T> memory = on.regrow(old, kept, count);
  if (!on.is_host()) on.fill(memory.get() + kept, 0, (count - kept) * sizeof(T));
  return memory;
}

}  // namespace

void text_index::encode(text_ref const& texts, std::size_t rows, std::uint32_t* codes) {
  backend& on = prints_.on();
  buffer_of<std::uint32_t> salts;
  // A further round needs two strings with one 64-bit hash. Rows that were right keep their codes.
  for (;;) {
    std::size_t const known = size();
    text_keys const keys{texts, on.tuned.collide ? 0 : prints_.seed(), salts.get()};
    prints_.encode({.keys = {}, .ids = codes, .text = keys, .is_text = true}, rows);
    if (on.run(find_long_text{{prints_.entries() + known, nullptr, nullptr}}, size() - known))
      store(texts, rows, codes, known);
    if (!has_long_strings() || !on.run(verify_texts{texts, codes, stored(), salts.get()}, rows))
      return;
    if (!salts) salts = on.make_filled<std::uint32_t>(rows);
  }
}

void text_index::store(text_ref const& texts, std::size_t rows, std::uint32_t const* codes,
                       std::size_t known) {
  backend& on = prints_.on();
  std::size_t const added = size() - known;
  if (size() > span_capacity_) {
    // Short strings never write their spans, but the next growth copies every span.
    spans_ = regrow_with_zeros(on, spans_, std::min(known, span_capacity_), 2 * size());
    span_capacity_ = 2 * size();
  }
  auto const sources = on.make_filled<std::uint64_t>(added + 1);
  place_texts const placed{texts, codes, known, sources.get(), sources.get() + added, spans_.get()};
  on.copy_in(placed.used, &used_, sizeof used_);
  on.run(placed, rows);
  std::uint64_t const used = on.fetch(placed.used);
  if (used > byte_capacity_) {
    // A GPU reads text in whole words, so the bytes after the last string must exist and be set.
    std::size_t const capacity = 8 * divide_up<std::size_t>(2 * used, 8);
    bytes_ = regrow_with_zeros(on, bytes_, used_, capacity);
    byte_capacity_ = capacity;
  }
  on.run(copy_texts{placed, bytes_.get()}, added);
  used_ = used;
}

column text_index::sorted() const {
  backend& on = prints_.on();
  auto keys = on.make<sort_key>(size());
  on.run(write_text_sort_keys{stored(), keys.get()}, size());
  on.dispatch([&](auto& worker) { sort_keys(worker, keys, size(), {spans_.get(), bytes_.get()}); });
  column order = column_access::make(on, size(), type::int32());
  on.run(write_sorted_indices{keys.get(), column_access::data<std::uint32_t>(order)}, size());
  return order;
}

text_column text_index::decode(backend& on, std::uint32_t const* codes, std::size_t rows) const {
  std::size_t const blocks = divide_up(rows, write_texts::block_rows);
  auto const starts = on.make<std::uint64_t>(blocks);
  write_texts job{stored(), codes, rows, starts.get()};
  on.run(job, blocks);
  std::vector<std::uint64_t> sums(blocks + 1);
  on.copy_out(sums.data(), starts.get(), blocks * sizeof sums[0]);
  std::exclusive_scan(sums.begin(), sums.end(), sums.begin(), std::uint64_t{0});
  on.copy_in(starts.get(), sums.data(), blocks * sizeof sums[0]);

  type const offset = sums.back() > INT32_MAX ? type::int64() : type::int32();
  std::size_t const words = (text_column::bytes_start(rows, offset) + sums.back()) / 8 + 1;
  text_column made{column_access::make(on, words, type::int64()), rows, offset};
  // The job sets neither the first offset nor the padding after each buffer, and all are copied.
  auto const clear = [&](char* from, char const* to) { on.fill(from, 0, to - from); };
  clear(made.validity() + blocks * sizeof(std::uint32_t), made.offsets() + offset.size());
  clear(made.offsets() + (rows + 1) * offset.size(), made.bytes());
  clear(made.bytes() + sums.back(), made.validity() + 8 * words);
  job.bytes = made.bytes();
  job.offsets = output_ref{offset, made.offsets()}.from(1);
  job.validity = reinterpret_cast<std::uint32_t*>(made.validity());
  on.run(job, blocks);
  return made;
}

}  // namespace crossfoot::detail
