// Lines that a bulk parser has read, as a grid with types.
#pragma once

#include "ledger/cells/grid.hpp"
#include "ledger/cells/null_rows.hpp"

#include <crossfoot/number/config.hpp>

#include <arrow/type_fwd.h>

namespace crossfoot::ledger {

/// Amounts are decimals, and the other columns that are read are dictionaries of text, which are
/// all that it can `gather`. It keeps its memory from one batch to the next.
class parsed_rows final : public grid {
 public:
  explicit parsed_rows(std::size_t columns) : columns_(columns) {}

  /// Each column that is read must then be set.
  void begin(std::size_t rows, line_number first_line) noexcept {
    size_ = rows;
    first_line_ = first_line;
  }

  /// `side` is 0, or 1 for the credits.
  void set_amounts(std::size_t column, std::size_t side, std::int64_t const* coefficients,
                   int scale);
  /// Borrows the codes. `entries` are utf8.
  void set_text(std::size_t column, std::uint32_t const* codes,
                std::shared_ptr<arrow::ArrayData> entries);

  [[nodiscard]] std::size_t size() const noexcept override { return size_; }
  char const* gather(std::size_t column, std::vector<std::string_view>& cells) const override;
  [[nodiscard]] std::shared_ptr<arrow::Array> values(std::size_t column) const override {
    return columns_[column];
  }
  [[nodiscard]] bool is_screened() const noexcept override { return true; }
  [[nodiscard]] line_number line_of(std::size_t row, std::size_t) const noexcept override {
    return first_line_ + row;
  }

 private:
  struct amounts {
    std::vector<int128> coefficients;
    null_rows nulls;
  };

  std::size_t size_ = 0;
  line_number first_line_ = 0;
  arrow::ArrayVector columns_;
  std::array<amounts, 2> sides_;
};

}  // namespace crossfoot::ledger
