// What every subcommand needs to hand its rows to the table layer.
#pragma once

#include "cli/devices.hpp"
#include "ledger/ledger.hpp"

#include <crossfoot/table/batch.hpp>

#include <arrow/type_fwd.h>

#include <span>

namespace crossfoot::cli {

/// The first columns, one for each name, as a record batch that shares their memory.
[[nodiscard]] table::batch to_batch(arrow::ArrayDataVector columns,
                                    std::span<std::string const> names);

[[nodiscard]] table::batch to_batch(arrow::RecordBatch const& rows);
[[nodiscard]] std::shared_ptr<arrow::RecordBatch> from_batch(table::batch rows);

/// A file that has gone into a state, and what of it was read.
struct input_digest {
  std::string digest;  ///< Of its bytes, and then the name of its sheet.
  std::string where;   ///< As `spell_conditions` gives them.

  friend auto operator<=>(input_digest const&, input_digest const&) = default;
};

/// What the files of one run share.
class ledger_run {
 public:
  /// With a `parser`, CSV is parsed in bulk on that device.
  explicit ledger_run(options const& chosen, std::shared_ptr<bulk_device> parser = nullptr) noexcept
      : chosen_{chosen} {
    state_.device = std::move(parser);
  }

  /// Throws if the amounts are binary floats in this file and not in an earlier one, or the
  /// reverse.
  void admit(reader const& file);

  /// Opens a ledger, and admits it.
  [[nodiscard]] reader open(reading_options reading, std::string const& file);

  /// Reads a whole ledger under a progress bar, and says what the reader has found.
  summary read(reader& file, std::span<postings_sink const> sinks);

  /// Says how many rows the conditions have left out of the files since the last call, which
  /// `subject` names. Returns how many postings they have kept.
  std::uint64_t count_rows(reading_options const& reading, std::string_view subject = {});

  /// Says what only all the files together show, and names each flag that has changed nothing.
  void conclude() const;

  [[nodiscard]] run_state const& state() const noexcept { return state_; }
  [[nodiscard]] bool has_floats() const noexcept { return has_floats_; }
  [[nodiscard]] std::vector<input_digest> const& inputs() const noexcept { return inputs_; }

 private:
  void warn_of_opening_rows(summary const& found, std::string const& file);
  void describe_paths(summary const& found, std::string const& file) const;
  void check_device();
  void note_idle_flags() const;

  options const& chosen_;
  run_state state_;
  std::optional<std::string> first_file_;
  bool has_floats_ = false;
  std::set<file_format> formats_;
  std::uint64_t postings_ = 0;
  std::uint64_t filtered_ = 0;
  std::optional<std::string>
      first_opened_;  ///< The first file whose opening row counts as a posting.
  std::vector<input_digest> inputs_;
};

}  // namespace crossfoot::cli
