#include "cli/total.hpp"

#include "cli/arrow_status.hpp"
#include "cli/ledger.hpp"
#include "cli/query.hpp"
#include "cli/render.hpp"
#include "cli/running.hpp"

#include <crossfoot/table/totals.hpp>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

namespace crossfoot::cli {
namespace {

/// One worker's state for each query. It has none before its first batch, which brings the types.
class tally {
 public:
  tally(executor on, std::span<table::query const> queries)
      : on_{std::move(on)}, queries_{queries} {}

  [[nodiscard]] bool empty() const noexcept { return states_.empty(); }

  void add(table::batch const& rows) {
    if (empty()) {
      for (table::query const& asked : queries_) states_.emplace_back(on_, asked, *rows.schema);
    }
    for (table::totals& state : states_) state.add(*rows.schema, *rows.array);
  }

  void merge(tally other) {
    if (empty()) return states_.swap(other.states_);
    for (std::size_t index = 0; index < other.states_.size(); ++index) {
      states_[index].merge(other.states_[index]);
    }
  }

  [[nodiscard]] table::batch result(std::size_t query) const { return states_[query].result(); }

 private:
  executor on_;
  std::span<table::query const> queries_;
  std::vector<table::totals> states_;
};

/// Stands for a file without rows.
arrow::ArrayDataVector no_rows(reading_options const& reading, bool floats) {
  auto const empty = [](auto const& of) { return check(arrow::MakeEmptyArray(of))->data(); };
  arrow::ArrayDataVector columns(reading.by.size(), empty(arrow::utf8()));
  columns.insert(columns.end(), reading.times ? 2 : 1,
                 empty(floats ? arrow::float64() : arrow::int64()));
  return columns;
}

tally read_totals(options const& chosen, ledger& source, std::span<table::query const> queries) {
  executor const on = choose_executor(chosen, 1);
  auto const threads = static_cast<std::size_t>(thread_count(chosen));
  std::vector<std::string> const names = batch_names(chosen.reading);
  std::vector<tally> tallies;
  std::vector<batch_sink> sinks;
  for (std::size_t worker = 0; worker < threads; ++worker) {
    tallies.emplace_back(on, queries);
    sinks.emplace_back([&, worker](arrow::ArrayDataVector const& columns) {
      tallies[worker].add(to_batch(columns, names));
    });
  }
  currency_book currencies;
  read_ledger(source, chosen.reading.file, sinks, currencies);

  tally all{on, queries};
  for (tally& part : tallies) all.merge(std::move(part));
  if (all.empty()) all.add(to_batch(no_rows(chosen.reading, source.has_floats()), names));
  return all;
}

sheet result_of(tally const& totals, std::size_t query, options const& chosen) {
  try {
    return to_sheet(totals.result(query),
                    query == 0 ? chosen.reading.by : std::vector<std::string>{});
  } catch (error const& cause) {
    std::string_view advice;
    if (cause.code() == errc::inexact) advice = " (--rounding, --scale)";
    if (cause.code() == errc::overflow && has_ratio(chosen)) advice = "; lower --scale";
    fail("{}: {}{}", chosen.reading.file, cause.what(), advice);
  }
}

}  // namespace

std::string run_total(options const& chosen) {
  std::unique_ptr<ledger> const source = open_ledger(chosen.reading);
  if (source->has_floats()) require_float_options(chosen);
  note_idle_flags(chosen, *source);

  bool const has_grand_total = chosen.format == output_format::table && !chosen.reading.by.empty();
  std::vector queries(has_grand_total ? 2 : 1, make_query(chosen, source->has_floats()));
  if (has_grand_total) queries.back().by.clear();

  tally const totals = read_totals(chosen, *source, queries);
  sheet const groups = result_of(totals, 0, chosen);
  if (chosen.format == output_format::csv) return render_csv(groups);
  if (chosen.format == output_format::json) return render_json(groups);
  if (!has_grand_total) return render_table(groups, {});
  return render_table(groups, result_of(totals, 1, chosen));
}

}  // namespace crossfoot::cli
