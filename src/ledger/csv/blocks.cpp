#include "ledger/csv/blocks.hpp"

#include "ledger/bulk/parser.hpp"
#include "ledger/csv/plain_rows.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>

#include <algorithm>
#include <thread>

namespace crossfoot::ledger {
namespace {

/// The longest row, with CR LF.
constexpr std::size_t max_block_bytes = max_row_bytes + 2;

/// Room before a stretch for the usual unfinished row.
constexpr std::size_t margin_bytes = 4096;

/// A turn takes a microsecond, and waking a thread fifty, so a waiting one stays awake at first.
void await_turn(std::atomic<std::uint32_t> const& turn, std::uint32_t own) noexcept {
  constexpr int awake_tries = 200;
  int tries = 0;
  for (std::uint32_t now = turn; now != own; now = turn) {
    ++tries < awake_tries ? std::this_thread::yield() : turn.wait(now);
  }
}

std::unique_ptr<arrow::Chunker> make_chunker(arrow::csv::ParseOptions dialect, bool follow_quotes) {
  dialect.newlines_in_values = follow_quotes;
  return arrow::csv::MakeChunker(dialect);
}

/// Where a stretch of `size` bytes goes in a worker's storage.
char* stretch_in(std::string& storage, std::size_t size) {
  if (storage.size() <= margin_bytes + size) storage.resize(margin_bytes + size + 1);
  return &storage[margin_bytes];
}

}  // namespace

csv_blocks::csv_blocks(text_stream& text, arrow::csv::ParseOptions const& dialect,
                       reading_options const& reading)
    : text_{text},
      block_bytes_{reading.block_bytes},
      seeks_plain_lines_{reading.seeks_plain_rows},
      dialect_{dialect} {}

std::size_t csv_blocks::whole_rows(std::string_view text) const {
  if (text.ends_with('\r')) text.remove_suffix(1);  // Its LF may be yet to come.
  // Following the quotes reads every byte while other workers wait, so do it only if there are any.
  bool const has_quotes = text.find('"') != text.npos;
  auto const chunker = make_chunker(dialect_, has_quotes);
  // Arrow's vector search takes a zero byte for the end of a word, and misses the quotes after it.
  std::string masked;
  if (has_quotes && text.find('\0') != text.npos) {
    masked = text;
    std::ranges::replace(masked, '\0', '\xff');
    text = masked;
  }
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> partial;
  check(chunker->Process(std::make_shared<arrow::Buffer>(text), &whole, &partial));
  return static_cast<std::size_t>(whole->size());
}

csv_blocks::stretch csv_blocks::read_stretch(std::string& storage,
                                             std::unique_lock<std::mutex>& reading) {
  stretch fresh{text_.read_unlocking(stretch_in(storage, block_bytes_), block_bytes_, reading)};
  std::string_view const bytes{&storage[margin_bytes], fresh.size};
  std::size_t const first = bytes.find('\n') + 1;
  if (first == 0 || !seeks_plain_lines_) return fresh;
  std::size_t const last = bytes.rfind('\n') + 1;
  std::string_view const lines = bytes.substr(first, last - first);
  if (lines.find('"') != lines.npos && !has_plain_lines(lines, dialect_.delimiter)) return fresh;
  return {fresh.size, first, last};
}

csv_blocks::stretch csv_blocks::read_in_bulk(std::string& storage, bulk_parser& bulk,
                                             std::span<char> room,
                                             std::unique_lock<std::mutex>& reading) {
  std::string_view const bytes{room.data(),
                               text_.read_unlocking(room.data(), room.size(), reading)};
  std::size_t const first = bytes.find('\n') + 1;
  std::size_t const last = bytes.rfind('\n') + 1;
  // The device takes each line for a row, which is wrong after a piece that ends inside quotes.
  auto const ends_a_row = [&](bulk_parser::piece const& one) {
    return one.is_parsed || has_plain_lines(one.text, dialect_.delimiter) ||
           whole_rows(one.text) == one.text.size();
  };
  if (first != last && bulk.parse(bytes.substr(first, last - first), dialect_.delimiter) &&
      std::ranges::all_of(bulk.pieces(), ends_a_row)) {
    return {bytes.size(), first, last, bytes.data()};
  }
  bytes.copy(stretch_in(storage, bytes.size()), bytes.size());
  return {bytes.size()};
}

csv_block csv_blocks::join_in_bulk(std::string& storage, stretch const& fresh) {
  std::string_view const bytes{fresh.in_bulk, fresh.size};
  storage.assign(rest_).append(bytes.substr(0, fresh.first_line_end));
  if (storage.size() < max_block_bytes && whole_rows(storage) == storage.size()) {
    rest_ = bytes.substr(fresh.last_line_end);
    return {0, storage, false, true};
  }
  bytes.copy(stretch_in(storage, bytes.size()), bytes.size());
  return join(storage, {bytes.size()});
}

csv_block csv_blocks::join(std::string& storage, stretch const& fresh) {
  std::size_t const carried = rest_.size();
  if (carried > margin_bytes) {
    storage.resize(margin_bytes + fresh.size + 1);
    storage.insert(0, carried - margin_bytes, '\0');
  }
  char* const start = &storage[std::max(carried, margin_bytes) - carried];
  std::string_view text{start, rest_.copy(start, carried) + fresh.size};

  if (fresh.size == 0) {
    ended_ = true;
    text_.require_whole();
    bool const is_unended = !text.empty() && !text.ends_with('\n') && !text.ends_with('\r');
    if (text.empty() || text.ends_with('\n')) return {0, text, false};
    start[carried] = '\n';
    return {0, {start, carried + 1}, is_unended};
  }
  if (text.size() >= max_block_bytes && whole_rows(text.substr(0, max_block_bytes)) == 0) {
    ended_ = true;
    // With a CR at its end, a row that is too long would pass for the last of the file.
    return {0, text.substr(0, max_block_bytes - (text[max_block_bytes - 1] == '\r' ? 1 : 0)),
            false};
  }
  std::string_view const head = text.substr(0, carried + fresh.first_line_end);
  bool const has_lines = fresh.first_line_end != 0 && whole_rows(head) == head.size();
  std::size_t const whole = has_lines ? carried + fresh.last_line_end : whole_rows(text);
  rest_ = text.substr(whole);
  return {0, text.substr(0, whole), false};
}

std::optional<csv_block> csv_blocks::take(std::string& storage, bulk_parser* bulk) {
  std::span<char> const room = bulk == nullptr || ended_ ? std::span<char>{} : bulk->room();
  std::unique_lock reading{reading_};
  if (ended_) return {};
  std::size_t const index = taken_++;
  // Every index must take its turn and pass it on, whatever is thrown.
  std::exception_ptr thrown;
  auto const attempt = [&](auto step) {
    try {
      step();
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  stretch fresh;
  attempt([&] {
    fresh =
        room.empty() ? read_stretch(storage, reading) : read_in_bulk(storage, *bulk, room, reading);
  });
  if (reading) reading.unlock();

  await_turn(turn_, static_cast<std::uint32_t>(index));
  std::optional<csv_block> block;
  if (!thrown && !ended_) {
    attempt([&] { block = fresh.in_bulk ? join_in_bulk(storage, fresh) : join(storage, fresh); });
  }
  if (thrown) ended_ = true;
  ++turn_;
  turn_.notify_all();

  if (thrown) std::rethrow_exception(thrown);
  if (block) block->index = index;
  return block;
}

}  // namespace crossfoot::ledger
