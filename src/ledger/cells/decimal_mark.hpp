// Whether a column of one file has a decimal point or a decimal comma.
#pragma once

#include "ledger/cells/evidence.hpp"
#include "ledger/cells/spelling.hpp"

namespace crossfoot::ledger {

/// Unless the mark is given, the first value in file order that fits only one mark decides.
class decimal_mark {
 public:
  /// With `point_is_usual`, `1.234` is a fraction if no value decides. `unit` is for messages.
  decimal_mark(std::optional<char> given, bool point_is_usual, file_pass const& pass,
               std::vector<std::size_t> const& columns, std::string_view unit);

  /// The mark to read `amount` with, which has '.' or ',' and is spelled `cell`. Throws if the
  /// column's mark is unknown or does not fit it. Any thread may call.
  [[nodiscard]] char of(spelling const& amount, std::string_view cell);

  /// Whether the mark is given, or a value shows it. Any thread may call.
  [[nodiscard]] bool is_certain() { return given_ || evidence_.get(); }

 private:
  std::optional<char> given_;
  bool point_is_usual_;
  std::string_view unit_;
  first_evidence<char> evidence_;
};

}  // namespace crossfoot::ledger
