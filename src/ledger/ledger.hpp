// The way into the reader: a file of any format to batches of postings.
#pragma once

#include "ledger/postings.hpp"
#include "ledger/rules/context.hpp"

namespace crossfoot::ledger {

/// The size of a file that a `bulk_device` would speed up: CSV that all the workers can read at
/// once, under settings that suit it. 0 for any other file, or one that cannot be opened.
[[nodiscard]] std::uint64_t bulk_bytes(std::string const& file, reading_options const& reading);

/// One file. Whatever is thrown for bad input is a `refusal` that names it.
class reader {
 public:
  /// Tells the format by the first bytes, and reads the header.
  explicit reader(reading_options const& reading);

  [[nodiscard]] description const& about() const noexcept { return source_->about; }

  [[nodiscard]] reading_options const& reading() const noexcept { return reading_; }

  /// Whether the amounts, and any rates, are binary floats.
  [[nodiscard]] bool has_floats() const noexcept;

  /// How much has been read, if the size is known. Any thread may call.
  [[nodiscard]] std::optional<double> progress() const noexcept { return source_->progress(); }

  /// Reads the whole file, with a thread for each sink, or with one if a column is filled down. A
  /// sink gets its batches in file order, and the first then gets any rows that were held back.
  /// Throws for the earliest bad line, however many sinks there are.
  [[nodiscard]] summary read(std::span<postings_sink const> sinks, run_state& run);

  /// Lets `read` start again. Needs `is_read_twice`, under which all of a pipe is kept.
  void rewind();

  /// As messages call the file.
  [[nodiscard]] std::string name() const {
    return reading_.file == "-" ? "standard input" : reading_.file;
  }

 private:
  template <class Step>
  void explaining(Step step) const;
  [[nodiscard]] std::string name_with_sheet() const;

  reading_options reading_;
  source_opener open_;
  std::unique_ptr<source> source_;
  std::function<std::string()> digest_;
};

}  // namespace crossfoot::ledger
