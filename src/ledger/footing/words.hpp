// The words that mark a file's own totals and balances. docs/ledgers.md lists them.
#pragma once

#include <crossfoot/number/config.hpp>

#include <string_view>

namespace crossfoot::ledger {

/// A later one outranks an earlier one in the same row.
enum class label {
  none,
  part,   ///< A total word begins or ends the cell, as in "Total for March" or "Rent Total".
  whole,  ///< The cell is a total word, with or without a colon.
  opening,
  closing,
};

[[nodiscard]] label label_of(std::string_view cell);

/// Rules out nearly every cell of a file by four of its bytes.
class label_sieve {
 public:
  label_sieve();

  [[nodiscard]] bool may_begin(std::string_view cell) const noexcept {
    return may_begin(cell.data(), cell.size());
  }
  [[nodiscard]] bool may_end(std::string_view cell) const noexcept {
    return may_end(cell.data(), cell.size());
  }

  // The same for jobs.
  [[nodiscard]] CROSSFOOT_INLINE bool may_begin(char const* cell, std::size_t size) const noexcept {
    return size >= shortest && (cell[0] == ' ' || starts_[slot(cell)]);
  }
  [[nodiscard]] CROSSFOOT_INLINE bool may_end(char const* cell, std::size_t size) const noexcept {
    return size >= shortest && (cell[size - 1] == ':' || ends_[slot(cell + size - 4)]);
  }

 private:
  static constexpr std::size_t shortest = 5;  ///< The bytes of a word.

  /// The same for either case of an ASCII letter.
  CROSSFOOT_INLINE static std::size_t slot(char const* bytes) noexcept {
    std::uint32_t four = 0;
    __builtin_memcpy(&four, bytes, sizeof four);
    return (four | 0x20202020) * 0x9e3779b1 >> 18;
  }

  bool starts_[1 << 14]{};
  bool ends_[1 << 14]{};
};

}  // namespace crossfoot::ledger
