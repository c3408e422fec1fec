#include "cli/total.hpp"

#include "cli/arrow_status.hpp"
#include "cli/ledger.hpp"
#include "cli/query.hpp"
#include "cli/render.hpp"

#include <crossfoot/table/totals.hpp>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <sched.h>

#include <thread>

namespace crossfoot::cli {
namespace {

std::size_t usable_cores() noexcept {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

/// What each worker adds with. Reading a file takes far longer than adding it up, and starting CUDA
/// takes 0.3 s, so `auto` is the CPU.
executor choose_executor(device_choice device) {
  if (device != device_choice::gpu) return cpu{1};
  try {
    return gpu{};
  } catch (error const& cause) {
    fail("--device gpu: {}; use --device cpu", cause.what());
  }
}

table::batch to_batch(arrow::ArrayDataVector const& columns, std::span<std::string const> names) {
  arrow::FieldVector fields;
  for (auto const& column : columns)
    fields.push_back(arrow::field(names[fields.size()], column->type));
  auto const rows =
      arrow::RecordBatch::Make(arrow::schema(fields), columns.back()->length, columns);
  table::batch exported;
  check(arrow::ExportRecordBatch(*rows, exported.array.get(), exported.schema.get()));
  return exported;
}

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

void note_idle_flags(options const& chosen, ledger const& source) {
  auto const note = [](std::string_view flag, std::string_view scope) {
    fmt::print(stderr, "crossfoot: note: {} has no effect here; it is for {}\n", flag, scope);
  };
  if (chosen.scale && !has_ratio(chosen)) note("--scale", "mean, variance and stddev");
  if (chosen.mode && !has_ratio(chosen) && !chosen.line_scale) {
    note("--rounding", "mean, variance, stddev and --round-lines");
  }
  if (chosen.reading.times && chosen.stats == std::vector<std::string>{"count"}) {
    note("--times", "statistics other than count");
  }
  if (chosen.reading.total_rows != total_row_choice::refuse && source.unit() != "line") {
    note("--total-rows", "CSV files");
  }
}

tally read_totals(options const& chosen, ledger& source, std::span<table::query const> queries) {
  executor const on = choose_executor(chosen.device);
  std::size_t const threads =
      chosen.threads > 0 ? static_cast<std::size_t>(chosen.threads) : usable_cores();
  if (chosen.verbose) {
    fmt::print(stderr, "crossfoot: device: {}, threads: {}\n",
               chosen.device == device_choice::gpu ? "gpu" : "cpu", threads);
  }
  std::vector<std::string> const names = batch_names(chosen.reading);
  std::vector<tally> tallies;
  std::vector<batch_sink> sinks;
  for (std::size_t worker = 0; worker < threads; ++worker) {
    tallies.emplace_back(on, queries);
    sinks.emplace_back([&, worker](arrow::ArrayDataVector const& columns) {
      tallies[worker].add(to_batch(columns, names));
    });
  }
  read_ledger(source, chosen.reading.file, sinks);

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
