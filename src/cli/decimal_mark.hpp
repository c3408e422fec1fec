// Whether a column of one file has a decimal point or a decimal comma.
#pragma once

#include "cli/report.hpp"
#include "cli/spelling.hpp"

#include <mutex>

namespace crossfoot::cli {

/// The first value in file order that fits only one mark decides. A scout finds it, with a pass of
/// its own that starts when a worker first needs to know and mostly ends within a few rows.
class decimal_mark {
 public:
  struct verdict {
    char mark;
    std::string reason;  ///< Completes "but ...".
  };
  using scout = std::function<std::optional<verdict>()>;

  /// With `point_is_usual`, `1.234` is a fraction if no value decides.
  decimal_mark(std::optional<char> given, bool point_is_usual, scout look);

  /// For scouts: the verdict of the first row that has one, in columns whose `line_of` counts from
  /// the start of the file.
  [[nodiscard]] static std::optional<verdict> decide(std::span<cell_column const> columns,
                                                     std::string_view unit);

  /// The mark to read a cell with that has '.' or ',', or zero. Any thread may call.
  [[nodiscard]] char get();

  /// What is wrong with an amount that `admits` refuses.
  [[nodiscard]] std::string objection(spelling const& amount) const;

  /// Comes after `get`.
  [[nodiscard]] bool admits(spelling const& amount) const noexcept;

 private:
  std::mutex mutex_;
  scout look_;  ///< Empty once it has run.
  std::optional<verdict> verdict_;
  bool point_is_usual_;
};

}  // namespace crossfoot::cli
