#include "cli/ledger.hpp"

#include "cli/arrow_status.hpp"

#include <crossfoot/number/error.hpp>

#include <arrow/buffer.h>
#include <arrow/io/file.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

namespace crossfoot::cli {
namespace {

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

bool send(arrow::ArrayDataVector const& columns, batch_sink const& sink, part_report& report,
          std::function<line_number(std::size_t row)> const& line_of) {
  if (std::ranges::any_of(columns, [](auto const& column) { return column == nullptr; }))
    return false;
  try {
    sink(columns);
    return true;
  } catch (error const& cause) {
    if (!cause.index()) throw;
    // Only a product is refused by its row.
    report.refuse(
        {line_of(*cause.index()),
         {},
         fmt::format("{}; {}", cause.what(),
                     cause.code() == errc::inexact ? "choose another --rounding"
                                                   : "keep fewer decimals with --round-lines")});
    return false;
  }
}

std::unique_ptr<ledger> open_ledger(reading_options const& reading) {
  try {
    auto const file = check(arrow::io::ReadableFile::Open(reading.file));
    bool const is_parquet = std::string_view{*check(file->ReadAt(0, 4))} == "PAR1";
    check(file->Seek(0));
    return is_parquet ? open_parquet(file, reading) : open_csv(file, reading);
  } catch (std::exception const& cause) {
    fail("{}: {}", reading.file, cause.what());
  }
}

void read_ledger(ledger& source, std::string_view file, std::span<batch_sink const> sinks,
                 currency_book&) {
  try {
    workers{source}.run(sinks);
  } catch (std::exception const& cause) {
    fail("{}: {}", file, cause.what());
  }
}

}  // namespace crossfoot::cli
