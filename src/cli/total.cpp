#include "cli/total.hpp"

#include "cli/failure.hpp"
#include "cli/ledger.hpp"
#include "cli/render.hpp"

#include <crossfoot/table/totals.hpp>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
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

/// Groups by the first `keys` of the `--by` columns.
table::query make_query(std::size_t keys) {
  table::query asked{
      .by = {},
      .outputs = {{"count", amount_name, stat::count}, {"sum", amount_name, stat::sum}},
      .wide_sums = true,
      .skip_empty_groups = true};
  for (std::size_t index = 0; index < keys; ++index) asked.by.push_back(key_name(index));
  return asked;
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
void send_no_rows(std::size_t keys, batch_sink const& sink) {
  arrow::ArrayDataVector columns(keys, arrow::MakeEmptyArray(arrow::utf8()).ValueOrDie()->data());
  columns.push_back(arrow::MakeEmptyArray(arrow::int64()).ValueOrDie()->data());
  send(columns, sink);
}

tally read_totals(options const& chosen, std::span<table::query const> queries) {
  executor const on = choose_executor(chosen.device);
  std::size_t const threads =
      chosen.threads > 0 ? static_cast<std::size_t>(chosen.threads) : usable_cores();
  if (chosen.verbose) {
    fmt::print(stderr, "crossfoot: device: {}, threads: {}\n",
               chosen.device == device_choice::gpu ? "gpu" : "cpu", threads);
  }
  std::vector<tally> tallies;
  std::vector<batch_sink> sinks;
  for (std::size_t worker = 0; worker < threads; ++worker) {
    tallies.emplace_back(on, queries);
    sinks.emplace_back([&tallies, worker](table::batch const& rows) { tallies[worker].add(rows); });
  }
  read_ledger(chosen.reading, sinks);

  tally all{on, queries};
  for (tally& part : tallies) all.merge(std::move(part));
  if (all.empty()) {
    send_no_rows(chosen.reading.by.size(), [&](table::batch const& rows) { all.add(rows); });
  }
  return all;
}

}  // namespace

std::string run_total(options const& chosen) {
  std::vector<std::string> const& by = chosen.reading.by;
  bool const has_grand_total = chosen.format == output_format::table && !by.empty();
  std::vector queries{make_query(by.size())};
  if (has_grand_total) queries.push_back(make_query(0));

  tally const totals = read_totals(chosen, queries);
  sheet const groups = to_sheet(totals.result(0), by);
  if (chosen.format == output_format::csv) return render_csv(groups);
  if (chosen.format == output_format::json) return render_json(groups);
  if (!has_grand_total) return render_table(groups, {});
  return render_table(groups, to_sheet(totals.result(1), {}));
}

}  // namespace crossfoot::cli
