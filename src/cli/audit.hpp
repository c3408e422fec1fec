// Puts the reports of a file's parts back in file order, and checks what spans them.
#pragma once

#include "cli/currencies.hpp"
#include "cli/report.hpp"

namespace crossfoot::cli {

/// Takes reports in any order and finds the earliest bad line of the file.
class audit {
 public:
  /// `unit` is "line" or "row".
  audit(std::string_view file, std::string_view unit, bool has_credits, currency_book& currencies)
      : file_{file}, unit_{unit}, currencies_{currencies}, footing_{has_credits} {}

  /// Parts are numbered from 0, and each comes once.
  void add(part_report report);

  /// Comes after the last part. Returns what the user should know of a file that has no error.
  std::vector<std::string> finish();

  /// Known once every part up to the bad one has come.
  [[nodiscard]] std::optional<std::string> const& error() const noexcept { return error_; }
  [[nodiscard]] line_number lines() const noexcept { return next_line_; }

 private:
  void check(part_report& report);
  void fail_at(fault const& found);
  [[nodiscard]] std::optional<fault> admit(landmark const& amount);
  [[nodiscard]] std::optional<fault> admit(currency_sighting const& amount);

  std::string file_;
  std::string unit_;
  currency_book& currencies_;
  footing footing_;
  std::map<std::size_t, part_report> waiting_;
  std::size_t next_part_ = 0;
  line_number next_line_ = 0;
  std::array<landmark, 2> widest_{};  ///< For each `figure`.
  std::array<landmark, 2> finest_{};
  bool has_sides_ = false;
  std::optional<std::string> error_;
};

}  // namespace crossfoot::cli
