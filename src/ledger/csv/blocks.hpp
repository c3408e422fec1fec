// Cuts a stream of CSV into blocks of whole rows.
#pragma once

#include "ledger/io/text_stream.hpp"
#include "ledger/reading_options.hpp"

#include <arrow/csv/options.h>

#include <mutex>
#include <optional>
#include <span>

namespace crossfoot::ledger {

inline constexpr std::size_t max_row_bytes = std::size_t{16} << 20;

class bulk_parser;

struct csv_block {
  std::size_t index;
  std::string_view text;           ///< Empty inside a row that is longer than a block.
  bool was_unended;                ///< It ends the file, and its last line end was added.
  bool goes_on_in_pieces = false;  ///< Its other rows are the pieces that the bulk parser has.
};

/// A queue that workers fill as they take from it. Each reads the next stretch of bytes, from a
/// plain file at the same time as the others. Then, in turn, each takes the unfinished row before
/// its stretch, and leaves the one at its end.
class csv_blocks {
 public:
  csv_blocks(text_stream& text, arrow::csv::ParseOptions const& dialect,
             reading_options const& reading);

  /// Reads the next block into `storage`, or most of it into `bulk` if that is not null and has
  /// room. Any thread may call.
  ///
  /// A block ends with a line end outside quotes. If none comes before the end of the input, or in
  /// more than `max_row_bytes`, the unfinished row is the last block. Damage to the file is thrown
  /// once the rows before it have been taken.
  [[nodiscard]] std::optional<csv_block> take(std::string& storage, bulk_parser* bulk);

 private:
  /// Bytes that a worker has read, in its storage.
  struct stretch {
    std::size_t size = 0;
    /// After its first and its last LF, if the text between those is whole rows, provided that the
    /// first LF ends a row. Else 0.
    std::size_t first_line_end = 0;
    std::size_t last_line_end = 0;
    /// If not null, the bytes are here instead, and the bulk parser has cut those rows into pieces.
    char const* in_bulk = nullptr;
  };

  [[nodiscard]] stretch read_stretch(std::string& storage, std::unique_lock<std::mutex>& reading);
  [[nodiscard]] stretch read_in_bulk(std::string& storage, bulk_parser& bulk, std::span<char> room,
                                     std::unique_lock<std::mutex>& reading);
  [[nodiscard]] csv_block join_in_bulk(std::string& storage, stretch const& fresh);
  [[nodiscard]] csv_block join(std::string& storage, stretch const& fresh);
  [[nodiscard]] std::size_t whole_rows(std::string_view text) const;

  text_stream& text_;
  std::size_t block_bytes_;
  bool seeks_plain_lines_;
  arrow::csv::ParseOptions dialect_;
  std::mutex reading_;  ///< Guards `text_` and `taken_`.
  std::size_t taken_ = 0;
  std::atomic<std::uint32_t> turn_ =
      0;  ///< The index, wrapped, of the block that may use what follows.
  std::string rest_;
  std::atomic<bool> ended_ = false;
};

}  // namespace crossfoot::ledger
