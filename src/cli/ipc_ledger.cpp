// A ledger in Arrow's IPC format, as a file or a stream: its parts are record batches.
#include "cli/arrow_status.hpp"
#include "cli/typed_postings.hpp"

#include <arrow/array.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include <mutex>

namespace crossfoot::cli {
namespace {

struct ipc_pass {
  explicit ipc_pass(input const& file) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    if (!file.starts_with(arrow_file_start)) {
      auto const stream = check(arrow::ipc::RecordBatchStreamReader::Open(file.stream(), options));
      schema = stream->schema();
      next = [stream] { return check(stream->Next()); };
      return;
    }
    auto const whole = check(arrow::ipc::RecordBatchFileReader::Open(file.whole(), options));
    schema = whole->schema();
    batches = whole->num_record_batches();
    next = [whole, index = 0]() mutable {
      return index < whole->num_record_batches() ? check(whole->ReadRecordBatch(index++)) : nullptr;
    };
  }

  std::shared_ptr<arrow::Schema> schema;
  batch_source next;  ///< Arrow does not check what it reads, so validate a column before use.
  std::optional<int> batches;
};

batch_source all_rows_of(input const& file, std::vector<std::size_t> const& columns) {
  return [next = ipc_pass{file}.next, wanted = std::vector<int>(columns.begin(), columns.end())] {
    auto rows = next();
    if (rows == nullptr) return rows;
    rows = check(rows->SelectColumns(wanted));
    check(rows->ValidateFull());
    return rows;
  };
}

class ipc_ledger final : public typed_ledger {
 public:
  ipc_ledger(std::shared_ptr<input const> const& file, ipc_pass pass,
             reading_options const& reading)
      : typed_ledger{*pass.schema, reading,
                     [file](auto const& columns) { return all_rows_of(*file, columns); }},
        pass_{std::move(pass)} {}

  [[nodiscard]] std::optional<double> progress() const noexcept override {
    if (!pass_.batches) return {};
    return static_cast<double>(taken_) / (*pass_.batches + 1.0);
  }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader() override {
    return std::make_unique<reader>(*this);
  }

 private:
  class reader final : public part_reader {
   public:
    explicit reader(ipc_ledger& source) : source_{source}, postings_{source} {}

    bool read_part(batch_sink const& sink, std::optional<part_report>& report) override {
      std::unique_lock lock{source_.mutex_};
      auto const rows = source_.ended_ ? nullptr : source_.pass_.next();
      source_.ended_ = rows == nullptr;
      if (source_.ended_) return false;
      report.emplace(source_.taken_++);
      lock.unlock();
      check(rows->Validate());
      auto const column = [&](std::size_t index) {
        auto values = rows->column(static_cast<int>(index));
        check(values->ValidateFull());
        return values;
      };
      return postings_.read(column, sink, *report);
    }

   private:
    ipc_ledger& source_;
    typed_postings postings_;
  };

  std::mutex mutex_;  ///< Guards what follows.
  ipc_pass pass_;
  bool ended_ = false;
  std::atomic<std::size_t> taken_ = 0;
};

}  // namespace

std::unique_ptr<ledger> open_ipc(std::shared_ptr<input const> const& file,
                                 reading_options const& reading) {
  return std::make_unique<ipc_ledger>(file, ipc_pass{*file}, reading);
}

}  // namespace crossfoot::cli
