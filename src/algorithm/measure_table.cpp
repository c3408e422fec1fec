#include "algorithm/measure_table.hpp"

#include "algorithm/columns.hpp"

namespace crossfoot::detail {

void measure_table::allocate(backend& on, std::size_t capacity, word_window window) {
  memory_ = on.allocate_filled(capacity * window.count * sizeof(std::uint64_t));
  table_ = {static_cast<std::uint64_t*>(memory_.get()), nullptr, capacity, window};
}

void measure_table::copy_from(backend& on, measure_table const& other, backend& source,
                              std::size_t groups) {
  digit_table const& from = other.table_;
  for (int i = 0; groups != 0 && i < from.window.count; ++i) {
    int const word = from.window.first + i - table_.window.first;
    copy_between(on, table_.words + word * table_.stride, source, from.words + i * from.stride,
                 groups * sizeof(std::uint64_t));
  }
}

void measure_table::reserve(backend& on, std::size_t groups) {
  if (groups <= table_.stride) return;
  measure_table larger = *this;
  larger.allocate(on, std::max(groups, table_.stride + table_.stride / 2), table_.window);
  larger.copy_from(on, *this, on, table_.stride);
  *this = std::move(larger);
}

measure_table measure_table::copy(backend& target, backend& source, std::size_t groups) const {
  measure_table result = *this;
  result.allocate(target, groups, table_.window);
  result.copy_from(target, *this, source, groups);
  return result;
}

}  // namespace crossfoot::detail
