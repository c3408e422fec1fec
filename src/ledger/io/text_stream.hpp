// A file's bytes as UTF-8.
#pragma once

#include "ledger/diagnostic.hpp"
#include "ledger/io/input.hpp"

#include <mutex>

namespace crossfoot::ledger {

/// One pass over a file, without any gzip or zstd, and converted from its encoding.
///
/// Damage ends the text instead of throwing, so that a bad row before it is still the earliest
/// fault. Whoever meets the end calls `require_whole`.
class text_stream {
 public:
  text_stream(input const& file, std::optional<std::string> const& encoding);

  /// Gives fewer bytes than `size` only at the end.
  std::size_t read(char* to, std::size_t size);

  /// The same, for threads that share the stream under a lock, which it releases. Bytes of a plain
  /// file are only claimed under the lock, and copied after it. It may give fewer than `size`
  /// anywhere, but none only at the end.
  std::size_t read_unlocking(char* to, std::size_t size, std::unique_lock<std::mutex>& lock);

  /// Makes `text` the next to be read.
  void put_back(std::string_view text);

  /// Whether the text is the file's bytes as they stand.
  [[nodiscard]] bool is_verbatim() const noexcept {
    return bytes_ == file_ && converter_ == nullptr;
  }

  [[nodiscard]] bool is_damaged() const noexcept { return damage_.has_value(); }
  void require_whole() const;

  /// How much of the file has been read, if its size is known. Any thread may call.
  [[nodiscard]] std::optional<double> progress() const noexcept { return file_->progress(); }

 private:
  void refill();
  void convert(std::string_view bytes);

  std::shared_ptr<byte_stream> file_;
  std::shared_ptr<arrow::io::InputStream> bytes_;  ///< `file_`, or what it expands to.
  std::string encoding_;
  std::shared_ptr<void> converter_;  ///< Null for UTF-8.
  std::string unconverted_;          ///< The start of a character.
  line_number lines_converted_ = 0;
  bool after_return_ = false;
  std::string ready_;
  std::size_t taken_ = 0;  ///< Of `ready_`.
  bool ended_ = false;
  std::optional<refusal> damage_;
};

}  // namespace crossfoot::ledger
