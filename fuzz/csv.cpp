// A CSV file gives postings or a refusal. Line ends and a byte order mark change neither, checking
// total rows leaves out what skipping them does, and no amount of a file without quotes is lost.
//
// Input: a set of columns, a decimal mark, a header line, the file.
#include "cli/audit.hpp"
#include "cli/csv_header.hpp"
#include "cli/failure.hpp"
#include "cli/ledger.hpp"
#include "cli/spelling.hpp"
#include "numbers.hpp"

#include <arrow/array/array_decimal.h>
#include <sys/mman.h>
#include <unistd.h>

namespace crossfoot::fuzz::csv {

using cli::total_row_choice;

/// Those of the rows that have one.
using amount_list = std::vector<rational>;

/// The command reads files by name.
std::shared_ptr<cli::input const> file_of(std::string_view text) {
  int const file = memfd_create("ledger", 0);
  FUZZ_REQUIRE(file >= 0 && write(file, text.data(), text.size()) == std::ssize(text));
  auto opened = std::make_shared<cli::input const>("/proc/self/fd/" + std::to_string(file));
  close(file);
  return opened;
}

void append(arrow::Decimal128Array const& column, amount_list& amounts) {
  int const scale = static_cast<arrow::DecimalType const&>(*column.type()).scale();
  for (std::int64_t row = 0; row < column.length(); ++row) {
    if (column.IsNull(row)) continue;
    amounts.push_back(test::from_bytes(column.GetValue(row), 16) / test::unit_of(10, scale));
  }
}

/// Nothing if the file is refused.
std::optional<amount_list> read(std::string_view text, cli::reading_options const& reading) try {
  auto const ledger = cli::open_csv(file_of(text), reading);
  amount_list amounts;
  auto const sink = [&](arrow::ArrayDataVector const& columns) {
    append(arrow::Decimal128Array{columns[reading.by.size()]}, amounts);
  };
  cli::currency_book currencies;
  cli::audit audit{"", "line", reading.credit.has_value(), currencies};
  auto const reader = ledger->make_reader();
  for (bool more = true; more;) {
    std::optional<cli::part_report> report;
    more = reader->read_part(sink, report);
    if (!report) break;
    audit.add(std::move(*report));
    FUZZ_REQUIRE(more || audit.error());  // Else the rest of the file would be dropped in silence.
    if (audit.error()) return {};
  }
  audit.finish();
  if (audit.error()) return {};
  FUZZ_REQUIRE(audit.lines() ==
               cli::count_line_ends(text) + (text.find_last_of("\r\n") + 1 < text.size()));
  return amounts;
} catch (cli::failure const&) {
  return {};
}

/// The amounts of a file without quotes, by cutting its lines at each delimiter.
amount_list split_amounts(std::string_view text, cli::reading_options const& reading) {
  auto const stream = file_of(text)->stream();
  cli::csv_start const start = cli::find_header(*stream, reading);
  std::string const rows = std::string{start.rest}.append(text.substr(*stream->Tell()));
  amount_list amounts;
  for (std::string_view const line : split(rows, "\r\n")) {
    auto const cells = split(line, {&start.dialect.delimiter, 1});
    std::optional<rational> net;
    for (std::size_t const column : start.columns.money()) {
      if (column >= cells.size() || cli::trim(cells[column]).empty()) continue;
      if (cells.size() == 1 && start.columns.names.size() > 1 && !cli::is_amount(line)) continue;
      rational const amount = read_amount(cells[column], *reading.decimal_mark).value();
      net = net.value_or(0) + (column == start.columns.amount ? amount : -amount);
    }
    if (net) amounts.push_back(*net);
  }
  return amounts;
}

/// The same rows as Windows would save them.
std::string resaved(std::string_view text) {
  std::string other = text.starts_with("\xef\xbb\xbf") ? "" : "\xef\xbb\xbf";
  for (char const byte : text) {
    if (byte == '\n' && !other.ends_with('\r')) other += '\r';
    other += byte;
  }
  return other;
}

cli::reading_options take_options(input& from) {
  cli::reading_options reading;
  int const columns = from.between(0, 15);
  reading.amount = columns & 1 ? "#2" : "amount";
  if (columns & 2) reading.by = {"key"};
  if (columns & 4) reading.credit = "credit";
  reading.every_column = columns & 8;
  reading.decimal_mark = from.one_of<std::optional<char>>({'.', ',', std::nullopt});
  reading.header_line = from.one_of<std::optional<std::size_t>>({std::nullopt, 0, 1, 2});
  return reading;
}

void check(input from) {
  cli::reading_options reading = take_options(from);
  std::string_view const text = from.text();
  // Compressed files are Arrow's to parse.
  if (text.starts_with("\x1f\x8b") || text.starts_with("\x28\xb5\x2f\xfd")) return;

  auto const checked = read(text, reading);
  FUZZ_REQUIRE(checked == read(resaved(text), reading));
  reading.total_rows = total_row_choice::skip;
  FUZZ_REQUIRE(!checked || checked == read(text, reading));
  if (!reading.decimal_mark || text.find('"') != text.npos) return;
  reading.total_rows = total_row_choice::count;
  auto const counted = read(text, reading);
  FUZZ_REQUIRE(!counted || *counted == split_amounts(text, reading));
}

}  // namespace crossfoot::fuzz::csv

#ifndef CROSSFOOT_REPLAY
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  crossfoot::fuzz::csv::check({data, size});
  return 0;
}
#endif
