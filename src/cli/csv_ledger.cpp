// A ledger in CSV: its parts are blocks of rows.
#include "cli/csv_blocks.hpp"
#include "cli/csv_header.hpp"
#include "cli/csv_postings.hpp"
#include "cli/csv_shapes.hpp"
#include "cli/text_stream.hpp"

namespace crossfoot::cli {
namespace {

/// One pass over a file, which starts after its header.
struct csv_pass {
  csv_pass(input const& file, reading_options const& reading)
      : bytes{file.stream()},
        text{text_stream(file, bytes, reading.encoding)},
        start{find_header(*text, reading)},
        blocks{std::move(start.rest), text, start.dialect} {}

  std::shared_ptr<byte_stream> bytes;
  std::shared_ptr<arrow::io::InputStream> text;
  csv_start start;
  csv_blocks blocks;
};

/// Gives up at a broken row, which the workers will report.
std::optional<decimal_mark::verdict> scout(input const& file, reading_options const& reading,
                                           std::vector<std::size_t> const& positions) {
  csv_pass pass{file, reading};
  std::optional<decimal_mark::verdict> found;
  std::vector<std::vector<std::string_view>> cells(positions.size());
  auto const look = [&](csv_rows const& rows) {
    std::vector<cell_column> columns;
    for (std::size_t const position : positions) {
      columns.push_back(gather_column(rows, pass.start.columns, position, cells[columns.size()]));
    }
    found = decimal_mark::decide(columns, "line");
    return !found;
  };
  part_report report{0};
  report.lines = pass.start.lines;
  std::string storage;
  while (auto const block = pass.blocks.take(storage)) {
    if (!for_even_rows(block->text, pass.start.columns, pass.start.dialect, report, look)) break;
  }
  return found;
}

class csv_ledger final : public ledger {
 public:
  csv_ledger(std::shared_ptr<input const> const& file, reading_options const& reading)
      : reading_{reading},
        pass_{*file, reading},
        amount_mark_{mark_of(file, pass_.start.columns.money())},
        rate_mark_{mark_of(file, pass_.start.columns.rates())} {
    if (pass_.start.columns.holds_sums) reading_.total_rows = total_row_choice::count;
  }

  [[nodiscard]] std::string_view unit() const noexcept override { return "line"; }
  [[nodiscard]] header const& layout() const noexcept override { return pass_.start.columns; }
  [[nodiscard]] std::optional<double> progress() const noexcept override {
    return pass_.bytes->progress();
  }
  [[nodiscard]] std::optional<std::string> remark() const override { return pass_.start.remark; }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader() override {
    return std::make_unique<reader>(*this);
  }

 private:
  class reader final : public part_reader {
   public:
    explicit reader(csv_ledger& source)
        : pass_{source.pass_},
          postings_{source.layout(), source.reading_, source.amount_mark_, source.rate_mark_} {}

    bool read_part(batch_sink const& sink, std::optional<part_report>& report) override {
      auto const block = pass_.blocks.take(storage_);
      if (!block) return false;
      report.emplace(block->index);
      if (report->part == 0) report->lines = pass_.start.lines;
      return for_even_rows(
          block->text, pass_.start.columns, pass_.start.dialect, *report,
          [&](csv_rows const& rows) { return postings_.read(rows, sink, *report); });
    }

   private:
    csv_pass& pass_;
    csv_postings postings_;
    std::string storage_;
  };

  /// The scout keeps `file`, and so a copy of a pipe, only until it has run.
  decimal_mark mark_of(std::shared_ptr<input const> const& file,
                       std::vector<std::size_t> const& positions) const {
    char const delimiter = pass_.start.dialect.delimiter;
    return {positions.empty() ? '.' : reading_.decimal_mark,
            delimiter == ',' || delimiter == no_delimiter,
            [this, file, positions] { return scout(*file, reading_, positions); }};
  }

  reading_options reading_;
  csv_pass pass_;
  decimal_mark amount_mark_;
  decimal_mark rate_mark_;
};

}  // namespace

std::unique_ptr<ledger> open_csv(std::shared_ptr<input const> const& file,
                                 reading_options const& reading) {
  return std::make_unique<csv_ledger>(file, reading);
}

}  // namespace crossfoot::cli
