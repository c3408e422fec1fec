#pragma once

#include <crossfoot/accumulator/accumulator.hpp>

namespace crossfoot::test {

template <class T>
struct accumulator_case {
  static constexpr int capacity = 12;
  using total_type = typename accumulator<T>::total_type;

  T values[capacity];
  bool subtracted[capacity];
  int size;
  int split;

  accumulator<T> whole;
  total_type total;
  bool merged_is_equal, difference_is_equal;

  CROSSFOOT_HOST_DEVICE void run() {
    accumulator<T> head, tail, negated_tail;
    for (int i = 0; i < size; ++i) apply(whole, i, subtracted[i]);
    for (int i = size - 1; i >= 0; --i) {
      apply(i < split ? head : tail, i, subtracted[i]);
      if (i >= split) apply(negated_tail, i, !subtracted[i]);
    }
    total = whole.total();
    merged_is_equal = (tail += head) == whole;
    difference_is_equal = (head -= negated_tail) == whole;
  }

  CROSSFOOT_HOST_DEVICE void apply(accumulator<T>& to, int i, bool subtract) const {
    subtract ? to -= values[i] : to += values[i];
  }
};

}  // namespace crossfoot::test
