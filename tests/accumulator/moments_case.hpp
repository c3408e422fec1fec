#pragma once

#include <crossfoot/accumulator/moments.hpp>
#include <crossfoot/accumulator/product_sum.hpp>

#include <vector>

namespace crossfoot::test {

/// The moments of `values`, and the sum of their products with `factors`.
template <class T, class Factor>
struct moments_case {
  static constexpr int capacity = 70;

  T values[capacity];
  Factor factors[capacity];
  int size;

  moments<T> of_values;
  product_sum<T, Factor> products;

  double mean, variance, population_stddev, standard_error;
  typename product_sum<T, Factor>::total_type dot;

  /// Merges the even rows with the odd ones.
  CROSSFOOT_HOST_DEVICE void run() {
    moments<T> odd_values;
    product_sum<T, Factor> odd_products;
    for (int i = 0; i < size; ++i) {
      (i % 2 == 0 ? of_values : odd_values) += values[i];
      (i % 2 == 0 ? products : odd_products).add(values[i], factors[i]);
    }
    of_values += odd_values;
    products += odd_products;
    finish();
  }

  CROSSFOOT_HOST_DEVICE void finish() {
    mean = of_values.mean();
    variance = of_values.variance();
    population_stddev = of_values.stddev(0);
    standard_error = of_values.standard_error();
    dot = products.total();
  }
};

/// Fills the sums of each case with a thread for each row. Some add their rows atomically, and the
/// others the sums of their block.
template <class Case>
void add_with_many_threads(std::vector<Case>& cases);

}  // namespace crossfoot::test
