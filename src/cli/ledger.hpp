// A file as a sequence of parts that workers turn into record batches.
#pragma once

#include "cli/currencies.hpp"
#include "cli/header.hpp"
#include "cli/input.hpp"
#include "cli/report.hpp"

#include <arrow/type_fwd.h>

namespace crossfoot::cli {

/// Gets the keys in the order of `--by`, the amounts, any rates, any order, and then, if they were
/// asked for, all columns of the file. They are good for the length of the call.
using batch_sink = std::function<void(arrow::ArrayDataVector const&)>;

/// Returns false if a reader has refused a column by returning null, or the sink a row, which
/// `report` then names by `line_of`.
bool send(arrow::ArrayDataVector const& columns, batch_sink const& sink, part_report& report,
          std::function<line_number(std::size_t row)> const& line_of);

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

  [[nodiscard]] virtual header const& layout() const noexcept = 0;

  /// Whether the amounts, and any rates, are binary floats.
  [[nodiscard]] virtual bool has_floats() const noexcept { return false; }

  /// How much has been read, if the size is known. Any thread may call.
  [[nodiscard]] virtual std::optional<double> progress() const noexcept = 0;

  /// What the user should know of how the file was opened.
  [[nodiscard]] virtual std::optional<std::string> remark() const { return {}; }

  /// Any thread may call. The ledger must outlive its readers.
  [[nodiscard]] virtual std::unique_ptr<part_reader> make_reader() = 0;
};

[[nodiscard]] inline bool is_csv(ledger const& source) noexcept { return source.unit() == "line"; }

constexpr std::string_view arrow_file_start = "ARROW1";

// These read the header, and throw if it lacks a column.
[[nodiscard]] std::unique_ptr<ledger> open_csv(std::shared_ptr<input const> const& file,
                                               reading_options const& reading);
[[nodiscard]] std::unique_ptr<ledger> open_parquet(input const& file,
                                                   reading_options const& reading);
[[nodiscard]] std::unique_ptr<ledger> open_ipc(std::shared_ptr<input const> const& file,
                                               reading_options const& reading);

/// Whichever of them the file is. Errors name the file.
[[nodiscard]] std::unique_ptr<ledger> open_ledger(reading_options const& reading);

/// Reads the whole file with a thread for each sink. A sink gets its batches in file order.
/// Throws for the earliest bad line, however many sinks there are, and otherwise gives its notes.
void read_ledger(ledger& source, std::string_view file, std::span<batch_sink const> sinks,
                 currency_book& currencies);

}  // namespace crossfoot::cli
