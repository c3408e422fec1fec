// A file of any format as a sequence of parts, each of which is a sequence of grids.
#pragma once

#include "ledger/cells/evidence.hpp"
#include "ledger/columns/header.hpp"
#include "ledger/io/input.hpp"
#include "ledger/report.hpp"

#include <functional>

namespace crossfoot::ledger {

/// Returns whether to go on.
using grid_visitor = std::function<bool(grid const&)>;

class bulk_parser;

/// One worker's way into a source.
class part_reader {
 public:
  virtual ~part_reader() = default;

  /// Takes the first part that no worker has, visits its rows, and counts their lines in `report`.
  /// Returns false if the file has no more parts, or if this one stopped early; `report` is set if
  /// a part was taken.
  virtual bool read_part(grid_visitor const& visit, std::optional<part_report>& report) = 0;

  /// Offers a parser for CSV, which must outlive the reading.
  virtual void use(bulk_parser& /*parser*/) noexcept {}
};

enum class file_format { csv, workbook, typed };

/// What is known of a file once its header has been read.
struct description {
  /// What messages count.
  [[nodiscard]] std::string_view unit() const noexcept {
    return format == file_format::csv ? "line" : "row";
  }

  file_format format;
  header layout;
  std::shared_ptr<arrow::Schema> schema{};  ///< For Parquet and Arrow, whose columns have types.
  bool point_is_usual = true;               ///< As `decimal_mark` takes it.
  std::vector<diagnostic> remarks{};
  std::string sheet{};  ///< Of a workbook.
};

/// One pass over a file.
class source {
 public:
  explicit source(description about) : about{std::move(about)} {}
  virtual ~source() = default;

  /// How much has been read, if the size is known. Any thread may call.
  [[nodiscard]] virtual std::optional<double> progress() const noexcept = 0;

  /// Its grids have at least these columns, which are in order. Any thread may call. The source
  /// must outlive its readers.
  [[nodiscard]] virtual std::unique_ptr<part_reader> make_reader(
      std::vector<std::size_t> const& columns) = 0;

  /// What the user should know once the last part has been read.
  [[nodiscard]] virtual std::optional<diagnostic> last_remark() const { return {}; }

  description const about;
};

/// Starts a pass. It reads the header, and throws if that lacks a column.
using source_opener = std::function<std::unique_ptr<source>()>;

/// Tells the format by the first bytes.
[[nodiscard]] source_opener opener_of(std::shared_ptr<input const> const& file,
                                      reading_options const& reading);

/// Whether `opener_of` takes a file for CSV, by its first bytes.
[[nodiscard]] bool is_csv(input const& file);

[[nodiscard]] file_pass passes_by(source_opener open);

// For `opener_of`.

constexpr std::string_view arrow_file_start = "ARROW1";

[[nodiscard]] source_opener csv_opener(std::shared_ptr<input const> const& file,
                                       reading_options const& reading);
[[nodiscard]] source_opener workbook_opener(input const& file, reading_options const& reading);
[[nodiscard]] source_opener parquet_opener(input const& file, reading_options const& reading);
[[nodiscard]] source_opener ipc_opener(std::shared_ptr<input const> const& file,
                                       reading_options const& reading);

}  // namespace crossfoot::ledger
