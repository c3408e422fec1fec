// Rows and columns of cells, whatever the format of their file.
#pragma once

#include "ledger/diagnostic.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace arrow {
class Array;
struct ArrayData;
}  // namespace arrow

namespace crossfoot::ledger {

/// Some consecutive rows of a file, all as wide as its header.
class grid {
 public:
  virtual ~grid() = default;

  [[nodiscard]] virtual std::size_t size() const noexcept = 0;

  /// Sets `cells` to the text of a column, which lives as long as the grid. A null is empty, and a
  /// value of another type is as it prints. If the cells lie in one buffer, returns an address in
  /// it before which none begins, and otherwise null.
  virtual char const* gather(std::size_t column, std::vector<std::string_view>& cells) const = 0;

  /// The column in its own type, or null if the format has no types.
  [[nodiscard]] virtual std::shared_ptr<arrow::Array> values(std::size_t /*column*/) const {
    return nullptr;
  }

  /// Whether the file holds a cell as a number, so that its text has a decimal point, whatever the
  /// mark of the cells that are text.
  [[nodiscard]] virtual bool is_number(std::size_t /*row*/, std::size_t /*column*/) const {
    return false;
  }

  /// Whether a bulk parser has found that no row can be a total, a balance or a sparse row, or the
  /// file's last posting. The amounts then have no text.
  [[nodiscard]] virtual bool is_screened() const noexcept { return false; }

  /// The rows in which a spreadsheet's formula adds up other rows of this column.
  [[nodiscard]] virtual std::vector<std::size_t> find_sums(std::size_t /*column*/) const {
    return {};
  }

  /// The first cell of a column that holds a spreadsheet's error, among the rows from `first` on.
  /// The fault's line is its row in this grid.
  [[nodiscard]] virtual std::optional<fault> find_error(std::size_t /*column*/,
                                                        std::size_t /*first*/) const {
    return {};
  }

  /// The line on which a cell begins, counted from the start of the grid's part of the file.
  [[nodiscard]] virtual line_number line_of(std::size_t row, std::size_t column) const noexcept = 0;
};

/// A grid that owns its cells.
class text_grid final : public grid {
 public:
  struct row {
    line_number line;
    std::vector<std::string> cells;
    std::vector<bool> numbers;  ///< As `is_number` gives them.
  };

  explicit text_grid(std::vector<row> rows) noexcept : rows_{std::move(rows)} {}

  [[nodiscard]] std::size_t size() const noexcept override { return rows_.size(); }

  char const* gather(std::size_t column, std::vector<std::string_view>& cells) const override {
    cells.clear();
    for (row const& next : rows_) cells.emplace_back(next.cells[column]);
    return nullptr;
  }

  [[nodiscard]] bool is_number(std::size_t row, std::size_t column) const override {
    return rows_[row].numbers[column];
  }

  [[nodiscard]] line_number line_of(std::size_t row, std::size_t) const noexcept override {
    return rows_[row].line;
  }

 private:
  std::vector<row> rows_;
};

}  // namespace crossfoot::ledger
