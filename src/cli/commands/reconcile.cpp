// crossfoot reconcile
#include "cli/commands/commands.hpp"
#include "cli/opening.hpp"
#include "cli/output/render.hpp"
#include "cli/totals/query.hpp"
#include "cli/totals/similar_keys.hpp"
#include "cli/totals/tally.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>

#include <mutex>
#include <numeric>
#include <unordered_map>

namespace crossfoot::cli {
namespace {

/// The left total, the right one and their difference.
arrow::ArrayVector both_totals(tally const& left, tally const& right) {
  table::totals const lefts = by_first_keys(left.state, 0);
  table::totals const rights = by_first_keys(right.state, 0);
  if (auto const gap = from_batch(lefts.differences(rights)); gap->num_rows() != 0)
    return gap->columns();
  auto const a = from_batch(lefts.result())->column(0);
  auto const b = from_batch(rights.result())->column(0);
  if (arrow::is_floating(a->type_id())) return {a, b, text_array({"0"})};
  auto const zero = combine(*a, '-', *b);
  return {combine(*a, '+', *zero), combine(*b, '+', *zero), zero};
}

/// The postings of the keys that differ, from a second pass over each file.
class posting_list {
 public:
  posting_list(sheet const& differences, std::size_t key_count)
      : columns_{differences.columns.begin(), differences.columns.begin() + key_count},
        keys_{differences.parts.front().begin(), differences.parts.front().begin() + key_count} {
    arrow::ArrayDataVector keys;
    for (auto const& column : keys_) keys.push_back(column->data());
    for (std::string& name : group_names(keys, differences.size())) {
      groups_.emplace(std::move(name), std::ssize(groups_));
    }
  }

  void read(reader& file, int threads) {
    if (!groups_.empty()) {
      std::size_t const first = rows_.size();
      std::vector<postings_sink> const sinks(threads,
                                             [this](postings const& batch) { add(batch); });
      run_state unused;
      file.rewind();
      summary const found = file.read(sinks, unused);
      for (row& one : std::span{rows_}.subspan(first)) one.line += found.first_lines[one.part] + 1;
    }
    files_.push_back(file.name());
  }

  /// By key, then left before right, then by line.
  sheet finish() && {
    std::ranges::sort(rows_, {}, [](row const& one) {
      return std::tuple{one.group, one.side, one.line};
    });
    auto const field = [&](auto member) {
      std::vector<std::int64_t> values;
      for (row const& one : rows_) values.push_back(static_cast<std::int64_t>(one.*member));
      return integer_array(std::move(values));
    };
    arrow::ArrayVector part;
    for (auto const& keys : keys_) part.push_back(take(*keys, *field(&row::group)));
    part.insert(part.end(), {take(*text_array({"left", "right"}), *field(&row::side)),
                             take(*text_array(files_), *field(&row::side)), field(&row::line),
                             take(*all_amounts(), *field(&row::amount))});
    columns_.insert(columns_.end(), {{"side", column_role::text},
                                     {"file", column_role::text},
                                     {"line", column_role::count},
                                     {"amount", column_role::amount}});
    return {std::move(columns_), {std::move(part)}};
  }

 private:
  struct row {
    std::int64_t group;
    std::size_t side;
    std::size_t part;
    line_number line;
    std::size_t amount;  ///< Its place in `amounts_`, end to end.
  };

  void add(postings const& batch) {
    auto const names = group_names(batch.keys, batch.amounts->length);
    std::vector<std::int64_t> picked;
    for (std::int64_t index = 0; index < batch.amounts->length; ++index) {
      if (batch.amounts->IsValid(index) && groups_.contains(names[index])) picked.push_back(index);
    }
    std::lock_guard const lock{mutex_};
    for (std::int64_t const index : picked) {
      rows_.push_back(
          {groups_.at(names[index]), files_.size(), batch.part, batch.lines[index], rows_.size()});
    }
    amounts_.push_back(take(*arrow::MakeArray(batch.amounts), *integer_array(std::move(picked))));
  }

  std::shared_ptr<arrow::Array> all_amounts() {
    if (amounts_.empty()) return text_array({});
    int scale = 0;
    for (auto const& part : amounts_) scale = std::max(scale, scale_of(*part->type()));
    for (auto& part : amounts_) {
      part = arrow::is_floating(part->type_id())
                 ? check(arrow::compute::Cast(*part, arrow::float64()))
                 : at_scale(*part, scale);
    }
    return check(arrow::Concatenate(amounts_));
  }

  std::vector<sheet_column> columns_;
  arrow::ArrayVector keys_;
  std::unordered_map<std::string, std::int64_t> groups_;  ///< Their rows in `keys_`.
  std::vector<std::string> files_;                        ///< That have been read.
  std::mutex mutex_;                                      ///< Guards what follows.
  std::vector<row> rows_;
  arrow::ArrayVector amounts_;
};

}  // namespace

outcome run_reconcile(options const& chosen) {
  devices const used = choose_devices(chosen);
  executor const& on = used.adder;
  ledger_run run{chosen, used.parser};
  std::vector<reader> files;
  files.reserve(2);
  auto const read_side = [&](reading_options const& reading) {
    reader& file = files.emplace_back(run.open(reading, chosen.files[files.size()]));
    tally side = read_tally(chosen, on, run, file);
    run.count_rows(reading, file.name());
    return side;
  };
  tally left = read_side(chosen.reading);
  tally right = read_side(chosen.right);
  run.conclude();

  std::vector<std::string> const& by = chosen.reading.by;
  try {
    match_key_types(left, right);
    auto const left_keys = keys_of(left.state);
    note_similar_keys(chosen, {left_keys, keys_of(right.state)});
    sheet rows = to_sheet(*from_batch(left.state.differences(right.state)), by);
    arrow::Array const& lefts = *rows.parts.front()[by.size()];
    std::int64_t const agreeing = left_keys->num_rows() - (lefts.length() - lefts.null_count());
    std::string verdict =
        fmt::format("{} agree{} and {} differ{}", counted(agreeing, "key"),
                    agreeing == 1 ? "s" : "", rows.size(), rows.size() == 1 ? "s" : "");
    if (agreeing == 0 && lefts.null_count() > 1 && left_keys->num_rows() > 1 &&
        rows.parts.front()[by.size() + 1]->null_count() == lefts.length() - lefts.null_count()) {
      note("no key is in both files; keys match as text, so give dates as COL:day");
    }
    bool const shows_table = chosen.format == output_format::table && rows.size() != 0;
    if (!run.state().currencies.mixed()) {
      arrow::ArrayVector const totals = both_totals(left, right);
      rows.set_grand_total(totals);
      if (!shows_table || chosen.lists_rows) {
        verdict += fmt::format("; the left total is {} and the right {}", text_of(*totals[0], 0),
                               text_of(*totals[1], 0));
      }
    }
    if (chosen.lists_rows) {
      posting_list list{rows, by.size()};
      for (reader& file : files) list.read(file, thread_count(chosen));
      rows = std::move(list).finish();
      if (needs_distinct_names(chosen.format)) rows.number_repeated_names();
    }
    rows.last_line = verdict + '.';
    if (!shows_table) note("{}", verdict);
    outcome done = list_rows(std::move(rows), chosen, "The totals agree for every key.");
    warn_of_floats(done, run);
    return done;
  } catch (error const& cause) {
    fail("{} does not go with {}: {}", right.name, left.name, cause.what());
  }
}

}  // namespace crossfoot::cli
