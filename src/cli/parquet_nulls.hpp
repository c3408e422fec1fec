// Turns the definition levels of a flat Parquet column into Arrow's validity bits.
#pragma once

#include <arrow/buffer.h>

#include <cstdint>
#include <vector>

namespace crossfoot::cli {

class parquet_nulls {
 public:
  /// The most rows that one read of a column may ask for.
  static constexpr std::int64_t step = 1024;

  void start_batch(std::int64_t rows) {
    validity_.assign(rows / 8 + 1, 0xff);
    count_ = 0;
  }

  /// Where a read puts its levels.
  [[nodiscard]] std::int16_t* levels() noexcept { return levels_.data(); }

  /// A read of `rows` rows left its `filled` values side by side from `batch[first]` on. Moves each
  /// to its row, and zeroes the null rows.
  template <class Value>
  void spread(Value* batch, std::int64_t first, std::int64_t rows, std::int64_t filled) noexcept {
    Value* const values = batch + first;
    count_ += rows - filled;
    for (std::int64_t row = rows - 1; row >= filled; --row) {
      values[row] = levels_[row] != 0 && filled > 0 ? values[--filled] : 0;
      if (levels_[row] == 0) validity_[(first + row) / 8] ^= 1U << (first + row) % 8;
    }
  }

  [[nodiscard]] std::shared_ptr<arrow::Buffer> validity() const {
    return count_ == 0 ? nullptr : arrow::Buffer::Wrap(validity_);
  }
  [[nodiscard]] std::int64_t count() const noexcept { return count_; }

 private:
  std::vector<std::int16_t> levels_ = std::vector<std::int16_t>(step);
  std::vector<std::uint8_t> validity_;
  std::int64_t count_ = 0;
};

}  // namespace crossfoot::cli
