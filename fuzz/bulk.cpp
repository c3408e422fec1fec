// Parsing CSV in bulk changes no posting, no remark and no refusal. The jobs run on the host.
//
// Input: a set of settings, a choice for total rows, a size of block, the file.
#include "ledger/bulk/device.hpp"
#include "ledger/cells/arrow_cells.hpp"
#include "ledgers.hpp"

#include <arrow/array/util.h>

namespace crossfoot::fuzz::bulk {

/// All that a caller can learn of a file.
struct outcome {
  std::vector<std::pair<std::vector<std::string>, rational>> postings;
  std::vector<std::string> said;

  friend bool operator==(outcome const&, outcome const&) = default;
};

std::string in_words(ledger::diagnostic const& found) {
  ledger::place const where = found.where.value_or(ledger::place{0});
  return fmt::format("{} {} {} {} {}", static_cast<int>(found.severity), found.what.cause,
                     static_cast<int>(found.what.way_out), where.line, where.column.value_or(""));
}

void keep_postings(ledger::postings const& batch, outcome& found) {
  arrow::Decimal128Array const column{batch.amounts};
  amount_list amounts;
  append(column, amounts);
  auto amount = amounts.begin();
  for (std::int64_t row = 0; row < column.length(); ++row) {
    if (column.IsNull(row)) continue;
    std::vector<std::string> keys;
    for (auto const& key : batch.keys) keys.push_back(ledger::text_of(*arrow::MakeArray(key), row));
    found.postings.emplace_back(std::move(keys), *amount++);
  }
}

outcome read_all(ledger::reading_options const& reading, ledger::run_state run) try {
  outcome found;
  ledger::postings_sink const sink = [&](auto const& batch) { keep_postings(batch, found); };
  ledger::summary const all = ledger::reader{reading}.read({&sink, 1}, run);
  std::ranges::sort(found.postings);  // Rows that were held back come last.
  found.said = run.codes.mixed();
  found.said.push_back(fmt::format("{} {} {}", all.postings, all.filtered, all.lines));
  for (ledger::diagnostic const& remark : all.remarks) found.said.push_back(in_words(remark));
  return found;
} catch (ledger::refusal const& bad) {
  return {{}, {in_words(bad.found)}};
}

ledger::reading_options take_options(input& from) {
  using enum ledger::total_row_choice;
  ledger::reading_options reading;
  int const settings = from.between(0, 63);
  reading.amount = "amount";
  if (settings & 1) reading.by = {"key"};
  if (settings & 2) reading.credit = "credit";
  if ((settings & 6) == 4) reading.sign = {"side", {"C"}, {}};
  if (settings & 8) reading.where = {{"key", true, {{"b"}}}};
  if (settings & 16) reading.decimal_mark = settings & 32 ? ',' : '.';
  reading.total_rows = from.one_of({check, skip, count});
  return reading;
}

void check(input from) {
  static auto const device = std::make_shared<ledger::bulk_device>([] { return cpu{1}; });
  device->wait();
  ledger::reading_options reading = take_options(from);
  auto const block_bytes = static_cast<std::size_t>(from.between(1, 16));
  memory_file const file{from.text()};
  reading.file = file.name();

  reading.seeks_plain_rows = false;
  outcome const on_host = read_all(reading, {});
  reading.seeks_plain_rows = true;
  reading.block_bytes = block_bytes;
  ledger::run_state run;
  run.device = device;
  FUZZ_REQUIRE(read_all(reading, std::move(run)) == on_host);
  FUZZ_REQUIRE(!device->failure());
}

}  // namespace crossfoot::fuzz::bulk

#ifndef CROSSFOOT_REPLAY
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  crossfoot::fuzz::bulk::check({data, size});
  return 0;
}
#endif
