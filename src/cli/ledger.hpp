// A file as a sequence of parts that workers turn into record batches.
#pragma once

#include "cli/options.hpp"
#include "cli/report.hpp"

#include <crossfoot/table/batch.hpp>

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

namespace crossfoot::cli {

// The columns of a batch. They are not named as in the file, where names may repeat.
inline constexpr char const* amount_name = "amount";
[[nodiscard]] std::string key_name(std::size_t index);

/// Gets rows that are good for the length of the call.
using batch_sink = std::function<void(table::batch const&)>;

/// Hands over the keys, in the order of `--by`, and then the amounts. Returns false, and hands over
/// nothing, if a reader has refused one of them by returning null.
bool send(arrow::ArrayDataVector const& columns, batch_sink const& sink);

/// One worker's way into a ledger.
class part_reader {
 public:
  virtual ~part_reader() = default;

  /// Takes the first part that no worker has, and sends its rows to `sink`. Returns false if the
  /// file has no more parts, or if this one stopped early; `report` is set if a part was taken.
  virtual bool read_part(batch_sink const& sink, std::optional<part_report>& report) = 0;
};

class ledger {
 public:
  virtual ~ledger() = default;

  /// What errors count: "line" or "row".
  [[nodiscard]] virtual std::string_view unit() const noexcept = 0;

  /// Any thread may call. The ledger must outlive its readers.
  [[nodiscard]] virtual std::unique_ptr<part_reader> make_reader() = 0;
};

// These read the header, and throw if it lacks a column.
[[nodiscard]] std::unique_ptr<ledger> open_csv(std::shared_ptr<arrow::io::InputStream> input,
                                               reading_options const& reading);
[[nodiscard]] std::unique_ptr<ledger> open_parquet(
    std::shared_ptr<arrow::io::RandomAccessFile> file, reading_options const& reading);

/// Reads the whole file with a thread for each sink. A sink gets its batches in file order.
/// Throws for the earliest bad line, however many sinks there are.
void read_ledger(reading_options const& reading, std::span<batch_sink const> sinks);

}  // namespace crossfoot::cli
