// The amounts that a job can read: those that tell a column's `amount_reader` nothing new.
#pragma once

#include <crossfoot/number/config.hpp>

namespace crossfoot::ledger {

/// A sign or none, digits that may be in groups of three, and perhaps the mark and decimals.
struct amount_form {
  /// A coefficient of this many digits fits 63 bits.
  static constexpr int most_digits = 18;

  std::uint64_t limit = 1;  ///< Every coefficient's magnitude is below this.
  int decimals = 0;         ///< The scale, and the most decimals that a cell may have.
  char mark = 0;            ///< Zero if it is not known, and no cell may then have one.
  bool may_group = false;   ///< The mark is certain, so the other one can only separate groups.

  /// Returns whether the text, which is not empty, is such an amount.
  CROSSFOOT_INLINE bool read(char const* at, char const* end,
                             std::int64_t& coefficient) const noexcept {
    bool const is_negative = *at == '-';
    if (is_negative || *at == '+') ++at;
    std::uint64_t value = 0;  // It wraps only with too many digits.
    auto const take_digits = [&] {
      char const* const first = at;
      for (; at != end && *at >= '0' && *at <= '9'; ++at) value = 10 * value + (*at - '0');
      return at - first;
    };
    char const* const first = at;
    std::ptrdiff_t whole = take_digits();
    if (whole == 0) return false;
    if (at != end && separates_groups(*at)) {
      if (whole > 3 || *first == '0') return false;
      for (char const separator = *at; at != end && *at == separator; whole += 3) {
        ++at;
        if (take_digits() != 3) return false;
      }
    }
    std::ptrdiff_t fraction = 0;
    if (at != end) {
      if (mark == 0 || *at++ != mark) return false;
      fraction = take_digits();
      if (fraction == 0 || fraction > decimals || at != end) return false;
    }
    if (whole + decimals > most_digits) return false;
    for (; fraction < decimals; ++fraction) value *= 10;
    coefficient = static_cast<std::int64_t>(is_negative ? 0 - value : value);
    return value < limit;
  }

 private:
  [[nodiscard]] CROSSFOOT_INLINE bool separates_groups(char byte) const noexcept {
    return byte == ' ' || byte == '\'' || (may_group && byte == (mark == '.' ? ',' : '.'));
  }
};

}  // namespace crossfoot::ledger
