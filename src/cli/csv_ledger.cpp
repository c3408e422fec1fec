// A ledger in CSV: its parts are blocks of rows.
#include "cli/amounts.hpp"
#include "cli/csv_blocks.hpp"
#include "cli/csv_checks.hpp"
#include "cli/failure.hpp"
#include "cli/keys.hpp"
#include "cli/ledger.hpp"
#include "cli/order.hpp"
#include "cli/sheet.hpp"
#include "cli/text.hpp"

namespace crossfoot::cli {
namespace {

constexpr std::size_t max_columns = 100'000;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// The problem of a row that begins `text` and has no end.
std::string endless_row(std::string_view text) {
  std::string const start = in_quotes(text.substr(0, text.find_first_of("\r\n")));
  if (text.size() <= max_row_bytes) {
    return start + " opens a quote that is never closed; close it or remove it";
  }
  return fmt::format("{} begins a row of more than {} MiB; look for a quote that is never closed",
                     start, max_row_bytes >> 20);
}

/// What comes before the first posting: the first row that is not blank, and its lines.
struct preamble {
  std::vector<std::string> names;
  line_number lines = 0;
  std::size_t blocks = 0;
};

preamble read_preamble(csv_blocks& blocks, arrow::csv::ParseOptions const& dialect) {
  preamble found;
  std::string storage;
  while (auto const block = blocks.take(storage)) {
    std::string_view text = block->text;
    if (block->index == 0 && text.starts_with(byte_order_mark)) {
      text.remove_prefix(byte_order_mark.size());
    }
    while (!text.empty()) {
      csv_rows const row{text, found.lines, dialect, {}};
      if (row.text().empty()) fail("line {}: {}", found.lines + 1, endless_row(text));
      if (row.columns() > max_columns) {
        fail("line {}: the header has more than {} columns", found.lines + 1, max_columns);
      }
      text.remove_prefix(row.text().size());
      found.lines += row.lines();
      if (trim(row.text()).empty()) continue;
      for (std::size_t column = 0; column < row.columns(); ++column) {
        row.for_each_cell(column, [&](std::size_t, std::string_view name) {
          found.names.emplace_back(trim(name));
        });
      }
      blocks.put_back(text);
      found.blocks = block->index + 1;
      return found;
    }
  }
  fail("the file is empty; it needs a line that names its columns");
}

class csv_ledger final : public ledger {
 public:
  csv_ledger(std::shared_ptr<arrow::io::InputStream> input, reading_options const& reading)
      : blocks{std::move(input), dialect},
        start{read_preamble(blocks, dialect)},
        columns{start.names, reading},
        total_rows{columns.holds_sums ? total_row_choice::count : reading.total_rows},
        every_column{reading.every_column} {}

  [[nodiscard]] std::string_view unit() const noexcept override { return "line"; }
  [[nodiscard]] header const& layout() const noexcept override { return columns; }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader() override;

  arrow::csv::ParseOptions const dialect = arrow::csv::ParseOptions::Defaults();
  csv_blocks blocks;
  preamble const start;
  header const columns;
  total_row_choice const total_rows;
  bool const every_column;
};

class csv_reader final : public part_reader {
 public:
  explicit csv_reader(csv_ledger& source) : source_{source}, keys_(source.columns.keys.size()) {}

  bool read_part(batch_sink const& sink, std::optional<part_report>& report) override {
    auto const block = source_.blocks.take(storage_);
    if (!block) return false;
    report.emplace(block->index - source_.start.blocks);
    if (report->part == 0) report->lines = source_.start.lines;
    for (std::string_view text = block->text; !text.empty();) {
      csv_rows const rows{text, report->lines, source_.dialect, source_.columns.names.size()};
      if (rows.text().empty()) report->refuse({report->lines, {}, endless_row(text)});
      if (report->first_fault || !read_rows(rows, sink, *report)) return false;
      report->lines += rows.lines();
      text.remove_prefix(rows.text().size());
    }
    return true;
  }

 private:
  bool read_rows(csv_rows const& rows, batch_sink const& sink, part_report& report) {
    header const& columns = source_.columns;
    auto const gather = [&](std::size_t column) {
      rows.gather(column, cells_);
      return cell_column{columns.names[column], cells_,
                         [&rows, column](std::size_t row) { return rows.line_of(row, column); }};
    };
    check_row_shapes(rows, columns, source_.dialect.delimiter, report);
    arrow::ArrayDataVector batch;
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      batch.push_back(keys_[index].read(gather(columns.keys[index]), report));
    }
    cell_column const amounts = gather(columns.amount);
    settle_total_rows(rows, report);
    batch.push_back(amounts_.read(amounts, report));
    if (columns.rate) batch.push_back(read_rates(rows, *columns.rate, report));
    if (columns.order) batch.push_back(read_order(rows, *columns.order, report));
    for (std::size_t column = 0; source_.every_column && column < rows.columns(); ++column) {
      batch.push_back(to_array(gather_kept(rows, column)));
    }
    auto const line_of = [&](std::size_t row) { return rows.line_of(row, columns.amount); };
    return !report.first_fault && send(batch, sink, report, line_of);
  }

  /// `cells_` holds the amounts. The rate of a row without one is not read.
  std::shared_ptr<arrow::ArrayData> read_rates(csv_rows const& rows, std::size_t column,
                                               part_report& report) {
    rows.gather(column, rate_cells_);
    cell_column const rates{source_.columns.names[column], rate_cells_,
                            [&rows, column](std::size_t row) { return rows.line_of(row, column); }};
    bool complete = true;
    for (std::size_t row = 0; row < cells_.size(); ++row) {
      if (trim(cells_[row]).empty()) {
        rate_cells_[row] = {};
      } else if (complete && trim(rate_cells_[row]).empty()) {
        report.refuse({rows.line_of(row, column), rates.name, missing_rate});
        complete = false;
      }
    }
    return rates_.read(rates, report);
  }

  /// A column in which the total rows that are left out are blank.
  std::span<std::string_view const> gather_kept(csv_rows const& rows, std::size_t column) {
    rows.gather(column, kept_cells_);
    for (std::size_t const row : skipped_rows_) kept_cells_[row] = {};
    return kept_cells_;
  }

  /// `cells_` holds the amounts.
  std::shared_ptr<arrow::ArrayData> read_order(csv_rows const& rows, std::size_t column,
                                               part_report& report) {
    cell_column const order{source_.columns.names[column], gather_kept(rows, column),
                            [&rows, column](std::size_t row) { return rows.line_of(row, column); }};
    return order_.read(
        order, [&](std::size_t row) { return !trim(cells_[row]).empty(); }, report);
  }

  /// `cells_` holds the amounts. A row without one makes no group.
  void settle_total_rows(csv_rows const& rows, part_report& report) {
    if (source_.total_rows == total_row_choice::count) return;
    header const& columns = source_.columns;
    skipped_rows_ = find_total_rows(rows, columns, cells_);
    for (std::size_t const row : skipped_rows_) {
      if (source_.total_rows == total_row_choice::check) {
        return report.refuse({rows.line_of(row, columns.amount), columns.names[columns.amount],
                              in_quotes(cells_[row]) +
                                  " stands in what looks like a total row; leave such rows out "
                                  "with --total-rows skip, or add them with --total-rows count"});
      }
      cells_[row] = {};
    }
  }

  csv_ledger& source_;
  std::string storage_;
  std::vector<std::string_view> cells_;
  std::vector<std::string_view> rate_cells_;
  std::vector<std::string_view> kept_cells_;
  std::vector<std::size_t> skipped_rows_;
  std::vector<key_reader> keys_;
  order_reader order_;
  amount_reader amounts_{figure::amount};
  amount_reader rates_{figure::rate};
};

std::unique_ptr<part_reader> csv_ledger::make_reader() {
  return std::make_unique<csv_reader>(*this);
}

}  // namespace

std::unique_ptr<ledger> open_csv(std::shared_ptr<arrow::io::InputStream> input,
                                 reading_options const& reading) {
  return std::make_unique<csv_ledger>(std::move(input), reading);
}

}  // namespace crossfoot::cli
