// Cuts the usual block of CSV into cells, 64 bytes at a time. It only ever agrees with `csv_rows`,
// which takes any block that this declines.
#pragma once

#include "ledger/cells/grid.hpp"

namespace crossfoot::ledger {

/// Whether `lines`, which begin a row, end in LF or CR LF, and each quote in them begins a cell,
/// ends that cell on the same line, or is doubled inside it. Each line is then a row.
[[nodiscard]] bool has_plain_lines(std::string_view lines, char delimiter) noexcept;

/// It keeps its memory from one block to the next.
class plain_rows final : public grid {
 public:
  plain_rows(char delimiter, std::size_t columns) noexcept
      : delimiter_{delimiter}, columns_{columns} {}

  /// Returns whether `text`, which must outlive the cells, has plain lines with a cell for each
  /// column.
  [[nodiscard]] bool parse(std::string_view text, line_number first_line);

  [[nodiscard]] std::size_t size() const noexcept override { return size_; }
  char const* gather(std::size_t column, std::vector<std::string_view>& cells) const override;
  [[nodiscard]] line_number line_of(std::size_t row, std::size_t) const noexcept override {
    return first_line_ + row;
  }

 private:
  [[nodiscard]] std::string_view with_single_quotes(std::string_view cell) const;

  char delimiter_;
  std::size_t columns_;
  std::string_view text_;
  line_number first_line_ = 0;
  std::size_t size_ = 0;
  bool has_marks_ = false;  ///< Quotes or CRs, which are no part of a cell.
  bool has_doubled_quotes_ = false;
  /// The cells that have doubled quotes, each with single ones and at its place in the text.
  mutable std::string unescaped_;
  /// Where each cell begins, row after row, and then the end of the text. It may go on past that.
  std::vector<std::uint32_t> starts_;
};

}  // namespace crossfoot::ledger
