// A test for total and balance words that a job can make.
#pragma once

#include "ledger/footing/words.hpp"

namespace crossfoot::ledger {

/// It has no pointer, so a copy works on a device.
class label_screen {
 public:
  label_screen();

  /// True for each cell that `label_of` gives a label, and for few others. The cell has no white
  /// space at either end, and no colon at its end. With `is_escaped`, its quotes are doubled.
  [[nodiscard]] CROSSFOOT_INLINE bool may_be_label(char const* cell, std::size_t size,
                                                   bool is_escaped) const noexcept {
    bool const may_begin = sieve_.may_begin(cell, size);
    bool const may_end = sieve_.may_end(cell, size);
    if (size < 4 || !(may_begin || may_end || is_escaped)) return false;
    // The sieve knows every case of four ASCII bytes, but only the usual cases of other letters.
    auto const is_ascii = [](char const* four) {
      return ((four[0] | four[1] | four[2] | four[3]) & 0x80) == 0;
    };
    bool const tries_start = may_begin || !is_ascii(cell);
    bool const tries_end = may_end || !is_ascii(cell + size - 4);
    for (word const* one = words_; tries_start && one != words_ + count_; ++one) {
      if (may_match(cell, size, one->bytes, one->size, 1)) return true;
    }
    for (word const* one = words_; tries_end && one != words_ + total_words_; ++one) {
      if (may_match(cell + size - 1, size, one->bytes + one->size - 1, one->size, -1)) return true;
    }
    return false;
  }

 private:
  struct word {
    char bytes[39];  ///< In lower case.
    std::uint8_t size;
  };

  /// Compares a cell and a word from one end, in the direction of `step`. Only the host knows the
  /// lower case of a character beyond ASCII, so the first such may match anything.
  CROSSFOOT_INLINE static bool may_match(char const* cell, std::size_t size, char const* wanted,
                                         std::size_t wanted_size, std::ptrdiff_t step) noexcept {
    for (std::size_t done = 0; done < size; ++done) {
      auto const at = step * static_cast<std::ptrdiff_t>(done);
      int const byte = static_cast<unsigned char>(cell[at]);
      int const lower = byte >= 'A' && byte <= 'Z' ? byte + 32 : byte;
      if (byte >= 0x80) return true;
      if (done == wanted_size) return lower < 'a' || lower > 'z';
      if (lower != wanted[at]) return false;
    }
    return size == wanted_size;
  }

  static constexpr std::size_t most_words = 160;

  label_sieve sieve_;
  word words_[most_words]{};
  std::size_t count_ = 0;
  std::size_t total_words_ = 0;  ///< They come first, and may also end a cell.
};

}  // namespace crossfoot::ledger
