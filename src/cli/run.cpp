#include "cli/run.hpp"

#include "cli/output/progress.hpp"
#include "cli/reading_flags.hpp"
#include "cli/totals/query.hpp"
#include "ledger/bulk/device.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/array/data.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

namespace crossfoot::cli {

table::batch to_batch(arrow::RecordBatch const& rows) {
  table::batch exported;
  check(arrow::ExportRecordBatch(rows, exported.array.get(), exported.schema.get()));
  return exported;
}

table::batch to_batch(arrow::ArrayDataVector columns, std::span<std::string const> names) {
  columns.resize(names.size());
  arrow::FieldVector fields;
  for (auto const& column : columns) {
    fields.push_back(arrow::field(names[fields.size()], column->type));
  }
  return to_batch(
      *arrow::RecordBatch::Make(arrow::schema(fields), columns.back()->length, columns));
}

std::shared_ptr<arrow::RecordBatch> from_batch(table::batch rows) {
  return check(arrow::ImportRecordBatch(rows.array.get(), rows.schema.get()));
}

reader ledger_run::open(reading_options reading, std::string const& file) {
  reading.file = file;
  reader opened{reading};
  admit(opened);
  return opened;
}

void ledger_run::admit(reader const& file) {
  formats_.insert(file.about().format);
  if (!first_file_) {
    first_file_ = file.name();
    has_floats_ = file.has_floats();
    if (has_floats_) require_float_options(chosen_, file.name());
  }
  if (file.has_floats() == has_floats_) return;
  fail("{} holds binary floats and {} decimals; read the floats as decimals with --input-scale",
       has_floats_ ? *first_file_ : file.name(), has_floats_ ? file.name() : *first_file_);
}

summary ledger_run::read(reader& file, std::span<postings_sink const> sinks) {
  summary found = [&] {
    progress_bar const bar{file.name(), [&] { return file.progress(); }};
    return file.read(sinks, state_);
  }();
  check_device();
  for (diagnostic const& remark : found.remarks) say(remark);
  if (chosen_.verbose && found.blocks != 0) describe_paths(found, file.name());
  bool const is_proof =
      chosen_.action == subcommand::check || chosen_.action == subcommand::reconcile;
  if (is_proof && found.postings + found.filtered == 0) {
    warn("{}: no row has an amount, so there is nothing to check", file.name());
  }
  if (!file.reading().opens) warn_of_opening_rows(found, file.name());
  postings_ += found.postings;
  filtered_ += found.filtered;
  if (!found.digest.empty() && found.postings != 0) {
    inputs_.push_back({found.digest + file.about().sheet, spell_conditions(file.reading().where)});
  }
  return found;
}

void ledger_run::describe_paths(summary const& found, std::string const& file) const {
  auto const describe = [&](char const* path, std::uint64_t part, std::uint64_t all,
                            char const* unit) {
    std::string const share = fmt::format("{}: {} {} of {} ({}%)", file, path, part,
                                          counted(all, unit), 100 * part / all);
    std::fprintf(stderr, "crossfoot: %s\n", printable(share).c_str());
  };
  describe("the fast path took", found.plain_blocks, found.blocks, "block");
  if (state_.device) describe("the device parsed", found.bulk_lines, found.lines, "line");
}

void ledger_run::check_device() {
  if (!state_.device) return;
  // Whether a missing GPU is an error must not depend on how soon the host has finished.
  if (chosen_.device == device_choice::gpu) state_.device->wait();
  auto const cause = state_.device->failure();
  if (!cause) return;
  if (chosen_.device == device_choice::gpu) refuse_gpu(*cause);
  note("the GPU cannot be used, so the CPU does its work: {}", *cause);
  state_.device = nullptr;
}

void ledger_run::warn_of_opening_rows(summary const& found, std::string const& file) {
  if (found.has_paired_opening && wants_opening(chosen_) && !chosen_.opening) {
    warn(
        "{}: its opening row is no posting, so it is in neither opening nor closing; give that "
        "balance with --opening",
        file);
  }
  // A condition may have left the row out.
  if (!found.has_lone_opening || found.filtered != 0 || chosen_.action == subcommand::read ||
      chosen_.action == subcommand::reconcile)
    return;
  if (chosen_.opening || (first_opened_ && chosen_.reading.by.empty())) {
    warn(
        "{}: its opening row is added to the balance from {}; if that counts it twice, leave the "
        "row out with --where COL!=VALUE",
        file, chosen_.opening ? *chosen_.opening : *first_opened_);
  }
  if (!first_opened_) first_opened_ = file;
}

std::uint64_t ledger_run::count_rows(reading_options const& reading, std::string_view subject) {
  std::uint64_t const kept = std::exchange(postings_, 0);
  std::uint64_t const filtered = std::exchange(filtered_, 0);
  std::string const start = subject.empty() ? "" : fmt::format("{}: ", subject);
  if (kept == 0 && filtered != 0 && !reading.opens) {
    warn("{}{} keeps none of the {}", start, spell_conditions(reading.where),
         counted(filtered, "row"));
  } else if (!reading.where.empty() && (filtered != 0 || !reading.opens)) {
    note("{}--where left out {} of {}", start, filtered, counted(kept + filtered, "row"));
  }
  return kept;
}

void ledger_run::conclude() const {
  if (auto const codes = state_.codes.mixed();
      !codes.empty() && chosen_.action != subcommand::read) {
    warn(
        "one total adds amounts in several currencies ({}), by the column {}; keep them apart with "
        "--where or {}, or convert them with --times; if they are in one currency, name its column "
        "with --currency",
        fmt::join(codes, ", "), in_quotes(state_.code_column),
        chosen_.subtotals ? "the first key of --by" : "--by");
  }
  note_idle_flags();
}

void ledger_run::note_idle_flags() const {
  auto const idle = [](bool is_idle, std::string_view flag, std::string_view scope) {
    if (is_idle) note("{} has no effect here; it is for {}", flag, scope);
  };
  reading_options const& reading = chosen_.reading;
  idle(chosen_.scale && !has_ratio(chosen_), "--scale", "mean, variance and stddev");
  idle(chosen_.mode && !has_ratio(chosen_) && !chosen_.line_scale && !reading.input_scale,
       "--rounding", "mean, variance, stddev, --round-lines and --input-scale");
  idle(reading.times && chosen_.stats == std::vector<std::string>{"count"}, "--times",
       "statistics other than count");
  idle(chosen_.subtotals && reading.by.size() < 2, "--subtotals", "two or more --by columns");
  idle(chosen_.action == subcommand::total && chosen_.opening && !wants_opening(chosen_),
       "--opening", "--stats opening and closing");
  bool const has_csv = formats_.contains(file_format::csv);
  bool const has_workbook = formats_.contains(file_format::workbook);
  bool const has_dates = reading.order_by || !reading.where.empty() ||
                         std::ranges::any_of(reading.named_columns(), [](auto const& name) {
                           return period_in(name).has_value();
                         });
  if (chosen_.has_two_sides) return;
  idle(reading.dates && !has_dates, "--date-order", "--order-by, --where and periods");
  idle(reading.newest_first && !reading.running && chosen_.action != subcommand::balance,
       "--newest-first", "balance and check --running");
  idle(!has_csv && !has_workbook && reading.total_rows != total_row_choice::check, "--total-rows",
       "CSV files and workbooks");
  idle(!has_csv && reading.delimiter, "--delimiter", "CSV files");
  idle(!has_csv && reading.encoding && reading.lookups.empty(), "--encoding", "CSV files");
  idle(!has_csv && !has_workbook && reading.header_line, "--header-line",
       "CSV files and workbooks");
  idle(!has_workbook && reading.sheet, "--sheet", "workbooks");
}

}  // namespace crossfoot::cli
