#include "ledger/io/text_stream.hpp"

#include "ledger/cells/text.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <iconv.h>

namespace crossfoot::ledger {
namespace {

/// Text is expanded and converted in steps of this size, whatever the caller asks for, so that
/// damage always ends it at the same place.
constexpr std::int64_t step_bytes = 1 << 16;

template <arrow::Compression::type Kind>
std::shared_ptr<arrow::io::InputStream> expanded(
    std::shared_ptr<arrow::io::InputStream> const& bytes) {
  static auto const codec = check(arrow::util::Codec::Create(Kind));  // The stream borrows it.
  return check(arrow::io::CompressedInputStream::Make(codec.get(), bytes));
}

/// A frame of data, or one of the sixteen kinds that a reader skips, with which pzstd begins.
bool is_zstd(std::string_view magic) noexcept {
  return magic == "\x28\xb5\x2f\xfd" || (magic.ends_with("\x2a\x4d\x18") && magic[0] >> 4 == 5);
}

}  // namespace

text_stream::text_stream(input const& file, std::optional<std::string> const& encoding)
    : file_{file.stream()}, bytes_{file_}, encoding_{encoding.value_or("")} {
  if (file.starts_with("\x1f\x8b")) bytes_ = expanded<arrow::Compression::GZIP>(file_);
  if (is_zstd(file.first_bytes(4))) bytes_ = expanded<arrow::Compression::ZSTD>(file_);
  if (!encoding) return;
  // After a slash iconv takes orders, such as to drop what it cannot read.
  bool const is_name = !encoding_.empty() && encoding_.find('/') == encoding_.npos;
  iconv_t const opened = is_name ? iconv_open("UTF-8", encoding_.c_str()) : nullptr;
  if (!is_name || reinterpret_cast<std::intptr_t>(opened) == -1) {
    fail(setting::encoding, advice::none,
         "{} is unknown; iconv -l lists the names, such as cp1252 and utf-16",
         in_quotes(encoding_));
  }
  converter_ = {opened, iconv_close};
}

std::size_t text_stream::read(char* to, std::size_t size) {
  std::size_t filled = 0;
  for (;; refill()) {
    std::size_t const copied = ready_.copy(to + filled, size - filled, taken_);
    taken_ += copied;
    filled += copied;
    if (filled == size || ended_) return filled;
    if (is_verbatim()) {
      return filled + check(file_->Read(static_cast<std::int64_t>(size - filled), to + filled));
    }
  }
}

std::size_t text_stream::read_unlocking(char* to, std::size_t size,
                                        std::unique_lock<std::mutex>& lock) {
  bool const is_plain = is_verbatim() && taken_ == ready_.size();
  auto const claimed = is_plain ? file_->claim(static_cast<std::int64_t>(size)) : byte_range{};
  std::size_t const filled =
      claimed.size == 0 ? read(to, size) : static_cast<std::size_t>(claimed.size);
  lock.unlock();
  if (claimed.size != 0) file_->read_claimed(claimed, to);
  return filled;
}

void text_stream::put_back(std::string_view text) {
  ready_.replace(0, std::exchange(taken_, 0), text);
}

void text_stream::require_whole() const {
  if (damage_) throw refusal{*damage_};
}

void text_stream::refill() {
  ready_.clear();
  taken_ = 0;
  try {
    auto const bytes = check(bytes_->Read(step_bytes));
    ended_ = bytes->size() == 0;
    if (converter_ != nullptr) return convert(std::string_view{*bytes});
    ready_ = std::string_view{*bytes};
  } catch (refusal const& bad) {
    damage_ = bad;
    ended_ = true;
  }
}

void text_stream::convert(std::string_view bytes) {
  unconverted_ += bytes;
  // A byte of TSCII, the most fertile encoding, becomes four characters of three bytes.
  ready_.resize(12 * unconverted_.size() + 16);
  char* from = unconverted_.data();
  char* to = ready_.data();
  std::size_t left = unconverted_.size();
  std::size_t room = ready_.size();
  bool const stopped = iconv(converter_.get(), &from, &left, &to, &room) == ~std::size_t{0};
  bool const is_bad = stopped && (errno == EILSEQ || ended_);
  // Some encodings hold a letter back, in case an accent follows.
  if (ended_ || is_bad) iconv(converter_.get(), nullptr, nullptr, &to, &room);
  ready_.resize(ready_.size() - room);
  lines_converted_ += count_line_ends(ready_) - (after_return_ && ready_.starts_with('\n') ? 1 : 0);
  after_return_ = ready_.ends_with('\r');
  if (is_bad) {
    auto const byte = static_cast<unsigned char>(*from);
    throw refusal{
        {fmt::format("the byte 0x{:02x} is not {}", byte, encoding_), advice::give_encoding},
        place{lines_converted_}};
  }
  unconverted_.erase(0, unconverted_.size() - left);
}

}  // namespace crossfoot::ledger
