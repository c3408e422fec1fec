// crossfoot balance
#include "cli/commands/commands.hpp"
#include "cli/opening.hpp"
#include "cli/output/render.hpp"
#include "cli/rows/balances.hpp"
#include "cli/rows/opening_rows.hpp"
#include "cli/rows/statement.hpp"
#include "cli/totals/query.hpp"
#include "cli/totals/similar_keys.hpp"
#include "cli/totals/tally.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <set>

namespace crossfoot::cli {
namespace {

/// Also gives the distinct keys.
std::pair<std::vector<kept_file>, std::shared_ptr<arrow::RecordBatch>> read_files(
    options const& chosen, ledger_run& run) {
  std::vector<std::string> names = batch_names(chosen);
  names.resize(chosen.reading.by.size() + 1);
  table::query const counts{{names.begin(), names.end() - 1},
                            {{"count", names.back(), stat::count}}};
  thread_states groups{cpu(1), cpu(thread_count(chosen)), counts, names, thread_count(chosen)};
  auto const observe = [&](std::size_t thread, row_batch const& batch) {
    if (batch.keys.empty()) return;
    arrow::ArrayDataVector columns = batch.key_data();
    columns.push_back(check(arrow::MakeArrayOfNull(arrow::int32(), batch.size()))->data());
    groups.add(thread, std::move(columns));
  };
  std::vector<kept_file> files;
  for (std::string const& file : chosen.files)
    files.push_back(keep_rows(chosen, run, file, observe));
  run.count_rows(chosen.reading);
  if (auto const all = std::move(groups).merged()) return {std::move(files), keys_of(*all)};
  arrow::FieldVector const fields(chosen.reading.by.size(), arrow::field("", arrow::utf8()));
  return {std::move(files), check(arrow::RecordBatch::MakeEmpty(arrow::schema(fields)))};
}

/// A dormant account is no fault, but a key that is spelled otherwise loses its balance.
void note_unused(std::span<postings const> opening, arrow::RecordBatch const& known,
                 std::string_view file) {
  constexpr std::size_t most_shown = 5;
  std::set<std::string> unused;
  for (postings const& batch : opening) {
    auto names = group_names(batch.keys, batch.amounts->length);
    for (std::int64_t row = 0; row < batch.amounts->length; ++row) {
      if (batch.amounts->IsValid(row)) unused.insert(std::move(names[row]));
    }
  }
  for (std::string const& name : group_names(known.column_data(), known.num_rows()))
    unused.erase(name);
  if (unused.empty() || known.num_columns() == 0) return;
  auto const shown = std::next(unused.begin(), std::min(unused.size(), most_shown));
  note("{}: the ledger has no row for the opening balance of {}{}", file,
       fmt::join(unused.begin(), shown, "; "),
       unused.size() > most_shown ? fmt::format("; and {} more", unused.size() - most_shown) : "");
}

/// Whether a file's order column falls from top to bottom, and has equal neighbours.
bool descends_with_ties(kept_file const& file) {
  bool has_fall = false;
  bool has_tie = false;
  std::string last;
  arrow_cells keys;
  for (row_batch const& batch : file.batches) {
    for (std::string_view const key : keys.gather(*batch.order).cells) {
      if (key.empty()) continue;
      if (!last.empty() && key > last) return false;
      has_fall = has_fall || key < last;
      has_tie = has_tie || key == last;
      last = key;
    }
  }
  return has_fall && has_tie;
}

void warn_if_newest_first(kept_file const& file, reading_options const& reading) {
  if (reading.newest_first || !(reading.order_by ? descends_with_ties(file) : file.is_newest_first))
    return;
  warn("{}: {}; if the newest row is on top, give --newest-first", file.name,
       reading.order_by
           ? in_quotes(*reading.order_by) +
                 " descends, but rows with equal values count from the top"
           : "the closing balance is above the opening one, but rows count from the top");
}

}  // namespace

outcome run_balance(options const& chosen) {
  executor const on = choose_executor(chosen);
  ledger_run run{chosen};
  auto [files, known] = read_files(chosen, run);
  for (kept_file const& file : files) warn_if_newest_first(file, chosen.reading);

  std::vector<postings> opening;
  if (chosen.opening) opening = read_opening(chosen, files.front().layout, *known, run);
  arrow::RecordBatchVector all_keys{known};
  for (postings const& batch : opening) {
    arrow::FieldVector fields;
    for (auto const& keys : batch.keys) fields.push_back(arrow::field("", keys->type));
    all_keys.push_back(
        arrow::RecordBatch::Make(arrow::schema(fields), batch.amounts->length, batch.keys));
  }
  settle_opening_rows(files, opening, chosen.reading);

  sheet statement = to_statement(files);
  add_balances(chosen, on, files, opening, statement);
  statement.columns.push_back({"balance", column_role::amount});
  if (chosen.opening) note_unused(opening, *known, *chosen.opening);
  run.conclude();
  note_similar_keys(chosen, all_keys);
  if (needs_distinct_names(chosen.format)) statement.number_repeated_names();
  return {render(std::move(statement), chosen)};
}

}  // namespace crossfoot::cli
