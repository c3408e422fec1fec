// The memory of one sum for each group.
#pragma once

#include "algorithm/backend.hpp"

namespace crossfoot::detail {

/// One thing that is summed for each group, over the columns of a `group_table`.
struct measure {
  measure_kind kind;
  std::size_t column;

  friend bool operator==(measure const&, measure const&) = default;
};

/// Owns a `digit_table`.
class measure_table {
 public:
  measure_table(measure const& what, word_window window) : what_{what} { table_.window = window; }

  [[nodiscard]] measure const& what() const noexcept { return what_; }
  [[nodiscard]] digit_table const& table() const noexcept { return table_; }

  /// Makes room for `groups` groups. New ones are zero.
  void reserve(backend& on, std::size_t groups);

  /// The first `groups` groups, which lie in the memory of `source`, copied to that of `target`.
  [[nodiscard]] measure_table copy(backend& target, backend& source, std::size_t groups) const;

 private:
  /// Takes new memory of this shape, all zero.
  void allocate(backend& on, std::size_t capacity, word_window window);
  void copy_from(backend& on, measure_table const& other, backend& source, std::size_t groups);

  measure what_;
  buffer memory_;
  digit_table table_;
};

}  // namespace crossfoot::detail
