#include "cli/ledger.hpp"

#include "cli/arrow_status.hpp"

#include <arrow/array/data.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace crossfoot::cli {
namespace {

std::unique_ptr<ledger> open_ledger(reading_options const& reading) {
  auto const file = check(arrow::io::ReadableFile::Open(reading.file));
  bool const is_parquet = std::string_view{*check(file->ReadAt(0, 4))} == "PAR1";
  check(file->Seek(0));
  return is_parquet ? open_parquet(file, reading) : open_csv(file, reading);
}

/// Each worker holds one part at a time, which bounds the memory. Parts are taken in order, so once
/// a worker stops the others, every earlier part is already in hand and will reach the audit.
class workers {
 public:
  explicit workers(ledger& source) : source_{source}, audit_{source.unit()} {}

  void run(std::span<batch_sink const> sinks) {
    {
      std::vector<std::jthread> threads;
      for (batch_sink const& sink : sinks.subspan(1)) threads.emplace_back([&] { work(sink); });
      work(sinks.front());
    }
    if (audit_.error()) throw failure{*audit_.error()};
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void work(batch_sink const& sink) noexcept {
    try {
      auto const reader = source_.make_reader();
      while (!stopped_) {
        std::optional<part_report> report;
        if (!reader->read_part(sink, report)) stopped_ = true;
        if (!report) return;
        std::lock_guard const lock{mutex_};
        audit_.add(std::move(*report));
        if (audit_.error()) stopped_ = true;
      }
    } catch (...) {
      stopped_ = true;
      std::lock_guard const lock{mutex_};
      if (!thrown_) thrown_ = std::current_exception();
    }
  }

  ledger& source_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;  ///< Guards what follows.
  audit audit_;
  std::exception_ptr thrown_;
};

}  // namespace

std::string key_name(std::size_t index) { return fmt::format("key {}", index + 1); }

bool send(arrow::ArrayDataVector const& columns, batch_sink const& sink) {
  arrow::FieldVector fields;
  for (auto const& column : columns) {
    if (column == nullptr) return false;
    bool const is_key = fields.size() + 1 < columns.size();
    fields.push_back(arrow::field(is_key ? key_name(fields.size()) : amount_name, column->type));
  }
  auto const rows =
      arrow::RecordBatch::Make(arrow::schema(fields), columns.back()->length, columns);
  table::batch exported;
  check(arrow::ExportRecordBatch(*rows, exported.array.get(), exported.schema.get()));
  sink(exported);
  return true;
}

void read_ledger(reading_options const& reading, std::span<batch_sink const> sinks) {
  try {
    workers{*open_ledger(reading)}.run(sinks);
  } catch (std::exception const& cause) {
    fail("{}: {}", reading.file, cause.what());
  }
}

}  // namespace crossfoot::cli
