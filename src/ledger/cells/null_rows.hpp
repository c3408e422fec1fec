// The null rows of a batch that is being read, as Arrow's validity bits.
#pragma once

#include <arrow/buffer.h>
#include <arrow/util/bitmap_generate.h>
#include <arrow/util/bitmap_ops.h>

#include <cstdint>
#include <vector>

namespace crossfoot::ledger {

class null_rows {
 public:
  /// Begins a batch in which no row is null.
  void reset(std::size_t rows) {
    validity_.assign(rows / 8 + 1, 0xff);
    count_ = 0;
  }

  /// At most once for a row.
  void add(std::size_t row) noexcept {
    validity_[row / 8] ^= 1U << row % 8;
    ++count_;
  }

  /// Adds each of the first `rows` rows for which `is_null(row)` holds, with no branch.
  template <class Test>
  void add_each(std::size_t rows, Test is_null) {
    arrow::internal::GenerateBitsUnrolled(
        validity_.data(), 0, static_cast<std::int64_t>(rows),
        [&, row = std::size_t{0}]() mutable { return !is_null(row++); });
    auto const size = static_cast<std::int64_t>(rows);
    count_ = size - arrow::internal::CountSetBits(validity_.data(), 0, size);
  }

  /// Good until the next `reset`.
  [[nodiscard]] std::shared_ptr<arrow::Buffer> validity() const {
    return arrow::Buffer::Wrap(validity_);
  }
  /// Gives the bits away. Null if no row is null.
  [[nodiscard]] std::shared_ptr<arrow::Buffer> release() {
    return count_ == 0 ? nullptr : arrow::Buffer::FromVector(std::move(validity_));
  }
  [[nodiscard]] std::int64_t count() const noexcept { return count_; }

 private:
  std::vector<std::uint8_t> validity_;
  std::int64_t count_ = 0;
};

}  // namespace crossfoot::ledger
