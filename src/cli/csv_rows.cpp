#include "cli/csv_rows.hpp"

#include "cli/text.hpp"

namespace crossfoot::cli {
namespace {

/// Every empty line becomes a full row, so the bytes alone do not bound the cells.
constexpr std::size_t max_cells = std::size_t{1} << 20;

}  // namespace

csv_rows::csv_rows(std::string_view text, line_number first_line, arrow::csv::ParseOptions dialect,
                   std::optional<std::size_t> columns)
    : text_{text}, first_line_{first_line} {
  dialect.ignore_empty_lines = false;
  dialect.invalid_row_handler = [this](arrow::csv::InvalidRow const& row) {
    note_odd_row(row);
    return arrow::csv::InvalidRowResult::Skip;
  };
  char const quote = dialect.quote_char;
  parser_ = std::make_unique<arrow::csv::BlockParser>(
      std::move(dialect), columns ? static_cast<std::int32_t>(*columns) : -1, /*first_row=*/0,
      columns ? static_cast<std::int32_t>(max_cells / *columns + 1) : 1);
  std::uint32_t parsed = 0;
  arrow::Status const status = parser_->Parse(text, &parsed);
  // Arrow fails if it is to count the cells of a row that has no end. Nothing is parsed then.
  if (columns || !status.IsInvalid()) check(status);
  text_ = text.substr(0, parsed);

  // Without quotes, each row is one line.
  lines_ = size();
  for (gap const& skipped : gaps_) lines_ += skipped.lines;
  if (text_.find(quote) == text_.npos) return;
  line_number const counted = count_line_ends(text_);
  if (counted != lines_) find_tall_cells();
  lines_ = counted;
}

std::size_t csv_rows::size() const noexcept {
  return static_cast<std::size_t>(parser_->num_rows());
}

std::size_t csv_rows::columns() const noexcept {
  return static_cast<std::size_t>(parser_->num_cols());
}

void csv_rows::note_odd_row(arrow::csv::InvalidRow const& row) {
  char const* const counted = odd_rows_.empty() ? text_.data() : odd_rows_.back().text.data();
  line_number const line = (odd_rows_.empty() ? first_line_ : odd_rows_.back().line) +
                           count_line_ends({counted, row.text.data()});
  std::size_t const rows_before = static_cast<std::size_t>(row.number) - odd_rows_.size();
  gaps_.push_back({rows_before, 0, 1 + count_line_ends(row.text)});
  odd_rows_.push_back({line, static_cast<std::size_t>(row.actual_columns), row.text});
}

void csv_rows::find_tall_cells() {
  for (std::size_t column = 0; column < columns(); ++column) {
    for_each_cell(column, [&](std::size_t row, std::string_view cell) {
      line_number const ends = count_line_ends(cell);
      if (ends == 0) return;
      tall_cells_.push_back({row, column, cell});
      gaps_.push_back({row, column + 1, ends});
    });
  }
}

line_number csv_rows::line_of(std::size_t row, std::size_t column) const noexcept {
  line_number line = first_line_ + row;
  for (gap const& skipped : gaps_) {
    if (std::pair{skipped.row, skipped.column} <= std::pair{row, column}) line += skipped.lines;
  }
  return line;
}

void csv_rows::gather(std::size_t column, std::vector<std::string_view>& cells) const {
  cells.resize(size());
  for_each_cell(column,
                [to = cells.data()](std::size_t row, std::string_view cell) { to[row] = cell; });
}

}  // namespace crossfoot::cli
