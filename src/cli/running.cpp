#include "cli/running.hpp"

#include "cli/arrow_status.hpp"
#include "cli/ledger.hpp"
#include "cli/query.hpp"

#include <arrow/array/data.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <sched.h>

#include <thread>

namespace crossfoot::cli {
namespace {

gpu open_gpu() {
  try {
    return gpu{};
  } catch (error const& cause) {
    fail("--device gpu: {}; use --device cpu", cause.what());
  }
}

}  // namespace

int thread_count(options const& chosen) noexcept {
  if (chosen.threads > 0) return chosen.threads;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// Reading a file takes far longer than adding it up, and starting CUDA takes 0.3 s, so `auto` is
// the CPU.
executor choose_executor(options const& chosen, int cpu_threads) {
  bool const on_gpu = chosen.device == device_choice::gpu;
  executor on = on_gpu ? executor{open_gpu()} : executor{cpu(cpu_threads)};
  if (chosen.verbose) {
    fmt::print(stderr, "crossfoot: device: {}, threads: {}\n", on_gpu ? "gpu" : "cpu",
               thread_count(chosen));
  }
  return on;
}

table::batch to_batch(arrow::ArrayDataVector columns, std::span<std::string const> names) {
  columns.resize(names.size());
  arrow::FieldVector fields;
  for (auto const& column : columns) {
    fields.push_back(arrow::field(names[fields.size()], column->type));
  }
  auto const rows =
      arrow::RecordBatch::Make(arrow::schema(fields), columns.back()->length, columns);
  table::batch exported;
  check(arrow::ExportRecordBatch(*rows, exported.array.get(), exported.schema.get()));
  return exported;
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
  if (chosen.reading.total_rows != total_row_choice::check && source.unit() != "line") {
    note("--total-rows", "CSV files");
  }
}

}  // namespace crossfoot::cli
