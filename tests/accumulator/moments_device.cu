#include <crossfoot/device/atomic_add.cuh>
#include <crossfoot/device/collectives.cuh>

#include "accumulator/moments_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {
namespace {

template <class Case>
__global__ void add_rows(Case* cases) {
  Case& one = cases[blockIdx.x];
  int const row = static_cast<int>(threadIdx.x);
  decltype(one.of_values) own_values;
  decltype(one.products) own_products;
  if (row < one.size && row % 3 == 0) {
    own_values += one.values[row];
    own_products.add(one.values[row], one.factors[row]);
  } else if (row < one.size) {
    atomic_add(&one.of_values, one.values[row]);
    atomic_add(&one.products, one.values[row], one.factors[row]);
  }
  own_values = block_sum(own_values);
  own_products = block_sum(own_products);
  if (row != 0) return;
  atomic_add(&one.of_values, own_values);
  atomic_add(&one.products, own_products);
}

}  // namespace

template <class Case>
void add_with_many_threads(std::vector<Case>& cases) {
  launch_on_copy(cases, [&](Case* copy) { add_rows<<<cases.size(), Case::capacity>>>(copy); });
}

using double_case = moments_case<double, float>;
using decimal_case = moments_case<decimal<2>, std::int64_t>;
template void run_on_device(std::vector<double_case>&);
template void run_on_device(std::vector<decimal_case>&);
template void add_with_many_threads(std::vector<double_case>&);
template void add_with_many_threads(std::vector<decimal_case>&);

}  // namespace crossfoot::test
