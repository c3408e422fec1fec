#include "cli/ledger.hpp"

#include "cli/arrow_status.hpp"
#include "cli/audit.hpp"
#include "cli/failure.hpp"
#include "cli/progress.hpp"
#include "cli/spelling.hpp"

#include <crossfoot/number/error.hpp>

#include <arrow/buffer.h>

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
  workers(ledger& source, std::string_view file, currency_book& currencies)
      : source_{source},
        audit_{file, source.unit(), source.layout().credit.has_value(), currencies} {}

  /// Returns the remarks of the audit.
  std::vector<std::string> run(std::span<batch_sink const> sinks) {
    {
      std::vector<std::jthread> threads;
      for (batch_sink const& sink : sinks.subspan(1)) threads.emplace_back([&] { work(sink); });
      work(sinks.front());
    }
    if (audit_.error()) throw failure{*audit_.error()};
    if (thrown_) std::rethrow_exception(thrown_);
    std::vector<std::string> remarks = audit_.finish();
    if (audit_.error()) throw failure{*audit_.error()};
    return remarks;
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

std::string_view name_of(std::string_view file) noexcept {
  return file == "-" ? "standard input" : file;
}

/// A summary such as `Amount,3.75` passes for the header, and the fault then shows in a later line.
std::string doubt_about_header(ledger const& source) {
  header const& layout = source.layout();
  auto const figure = std::ranges::find_if(layout.names, is_amount);
  if (!is_csv(source) || figure == layout.names.end() || is_amount(layout.names[layout.amount]))
    return {};
  return fmt::format(
      "; if the line with {} and {} is a summary above the header, give --header-line",
      in_quotes(layout.names[layout.amount]), in_quotes(*figure));
}

/// Files that would otherwise be taken for CSV in another encoding.
void refuse_packed(input const& file) {
  struct signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view kind;
  };
  static constexpr signature signatures[] = {
      {0, "PK\3\4", "a workbook or a zip archive"}, {0, "\xd0\xcf\x11", "a workbook"},
      {0, "7z\xbc\xaf\x27\x1c", "a 7z archive"},    {4, "1AY&SY", "compressed with bzip2"},
      {0, "\3757zXZ", "compressed with xz"},        {0, "\x04\x22\x4d\x18", "compressed with lz4"}};
  constexpr std::int64_t longest = 10;
  std::string const start = check(file.stream()->Read(longest))->ToString();
  for (auto const& [offset, bytes, kind] : signatures) {
    if (start.find(bytes) != offset) continue;
    fail("this is {}; save or unpack it as CSV, which may be in gzip or zstd", kind);
  }
}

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
    auto const file = std::make_shared<input const>(reading.file);
    if (file->starts_with("PAR1")) return open_parquet(*file, reading);
    bool const is_ipc =
        file->starts_with(arrow_file_start) || file->starts_with("\xff\xff\xff\xff");
    if (is_ipc) return open_ipc(file, reading);
    refuse_packed(*file);
    return open_csv(file, reading);
  } catch (std::exception const& cause) {
    fail("{}: {}", name_of(reading.file), cause.what());
  }
}

void read_ledger(ledger& source, std::string_view file, std::span<batch_sink const> sinks,
                 currency_book& currencies) {
  std::vector<std::string> remarks;
  try {
    progress_bar const bar{name_of(file), [&] { return source.progress(); }};
    remarks = workers{source, name_of(file), currencies}.run(sinks);
  } catch (std::exception const& cause) {
    fail("{}: {}{}", name_of(file), cause.what(), doubt_about_header(source));
  }
  if (auto const remark = source.remark()) note("{}: {}", name_of(file), *remark);
  for (std::string const& remark : remarks) note("{}: {}", name_of(file), remark);
}

}  // namespace crossfoot::cli
