// A ledger in CSV: its parts are blocks of rows.
#include "ledger/source.hpp"
#include "ledger/bulk/parser.hpp"
#include "ledger/csv/blocks.hpp"
#include "ledger/csv/header.hpp"
#include "ledger/csv/plain_rows.hpp"
#include "ledger/csv/shapes.hpp"
#include "ledger/io/text_stream.hpp"

namespace crossfoot::ledger {
namespace {

description describe(csv_start& start) {
  char const delimiter = start.dialect.delimiter;
  return {file_format::csv, std::move(start.columns), nullptr,
          delimiter == ',' || delimiter == no_delimiter, std::move(start.remarks)};
}

class csv_source final : public source {
 public:
  /// `text` has been read as far as `start` says.
  csv_source(std::unique_ptr<text_stream> text, csv_start start, reading_options const& reading)
      : source{describe(start)},
        text_{std::move(text)},
        dialect_{start.dialect},
        header_lines_{start.lines},
        seeks_plain_rows_{reading.seeks_plain_rows},
        blocks_{*text_, dialect_, reading} {}

  [[nodiscard]] std::optional<double> progress() const noexcept override {
    return text_->progress();
  }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader(std::vector<std::size_t> const&) override {
    return std::make_unique<reader>(*this);
  }

 private:
  class reader final : public part_reader {
   public:
    explicit reader(csv_source& from) noexcept
        : from_{from}, plain_{from.dialect_.delimiter, from.about.layout.names.size()} {}

    bool read_part(grid_visitor const& visit, std::optional<part_report>& report) override {
      auto const block = from_.blocks_.take(storage_, bulk_);
      if (!block) return false;
      report.emplace(block->index);
      if (report->part == 0) report->lines = from_.header_lines_;
      if (!read_text(*block, visit, *report)) return false;
      return !block->goes_on_in_pieces ||
             std::ranges::all_of(bulk_->pieces(), [&](bulk_parser::piece const& next) {
               return next.is_parsed ? read_parsed(next, visit, *report)
                                     : read_text({block->index, next.text, false}, visit, *report);
             });
    }

    void use(bulk_parser& parser) noexcept override { bulk_ = &parser; }

   private:
    bool read_text(csv_block const& block, grid_visitor const& visit, part_report& report) {
      report.counts.blocks += block.text.empty() ? 0 : 1;
      if (!from_.seeks_plain_rows_ || !plain_.parse(block.text, report.lines)) {
        return for_even_rows(block, from_.about.layout, from_.dialect_, report, visit);
      }
      ++report.counts.plain_blocks;
      report.lines += plain_.size();
      return visit(plain_);
    }

    bool read_parsed(bulk_parser::piece const& piece, grid_visitor const& visit,
                     part_report& report) {
      grid const& rows = bulk_->rows_of(piece, report.lines);
      ++report.counts.blocks;
      ++report.counts.plain_blocks;
      report.counts.bulk_lines += piece.lines;
      report.lines += piece.lines;
      return visit(rows);
    }

    csv_source& from_;
    bulk_parser* bulk_ = nullptr;
    std::string storage_;
    plain_rows plain_;
  };

  std::unique_ptr<text_stream> text_;
  arrow::csv::ParseOptions dialect_;
  line_number header_lines_;
  bool seeks_plain_rows_;
  csv_blocks blocks_;
};

}  // namespace

source_opener csv_opener(std::shared_ptr<input const> const& file, reading_options const& reading) {
  return [file, reading] {
    auto text = std::make_unique<text_stream>(*file, reading.encoding);
    csv_start start = find_header(*text, reading);
    return std::make_unique<csv_source>(std::move(text), std::move(start), reading);
  };
}

}  // namespace crossfoot::ledger
