#include "cli/keys.hpp"

#include "cli/text.hpp"

#include <arrow/array/data.h>

#include <cstring>

namespace crossfoot::cli {
namespace {

/// As memcpy, which takes longer to call than a short key takes to copy.
void copy_key(char* to, std::string_view key) noexcept {
  auto const copy_ends = [&](std::size_t size) {
    std::memcpy(to, key.data(), size);
    std::memcpy(to + key.size() - size, key.data() + key.size() - size, size);
  };
  if (key.size() < 4 || key.size() > 16) {
    std::memcpy(to, key.data(), key.size());
  } else if (key.size() < 8) {
    copy_ends(4);
  } else {
    copy_ends(8);
  }
}

}  // namespace

void key_reader::copy_trimmed(std::span<std::string_view const> cells) {
  std::size_t room = 0;
  for (std::string_view const cell : cells) room += cell.size();
  if (bytes_.size() < room) bytes_.resize(room);
  offsets_.resize(cells.size() + 1);
  nulls_.reset(cells.size());

  char* const bytes = bytes_.data();
  std::int64_t* const ends = offsets_.data() + 1;
  std::int64_t used = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    std::string_view const key = trim(cells[row]);
    if (key.empty()) {
      nulls_.add(row);
    } else {
      copy_key(bytes + used, key);
    }
    ends[row] = used += std::ssize(key);
  }
}

bool key_reader::compose_all(cell_column const& column, part_report& report) {
  bytes_.clear();
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    std::string_view const key = trim(column.cells[row]);
    if (is_ascii(key)) {
      bytes_ += key;
    } else if (is_utf8(key)) {
      bytes_ += compose(key);
    } else if (auto const line = column.line_of(row)) {
      report.refuse(
          {*line, column.name, in_quotes(key) + " is not UTF-8; " + column.encoding_advice});
      return false;
    }
    offsets_[row + 1] = std::ssize(bytes_);
  }
  return true;
}

std::shared_ptr<arrow::ArrayData> key_reader::read(cell_column const& column, part_report& report) {
  copy_trimmed(column.cells);
  bool const ascii = is_ascii({bytes_.data(), static_cast<std::size_t>(offsets_.back())});
  if (!ascii && !compose_all(column, report)) return nullptr;
  return arrow::ArrayData::Make(arrow::large_utf8(), std::ssize(column.cells),
                                {nulls_.validity(), arrow::Buffer::Wrap(offsets_),
                                 std::make_shared<arrow::Buffer>(std::string_view{bytes_})},
                                nulls_.count());
}

}  // namespace crossfoot::cli
