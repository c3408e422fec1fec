#include "number/allocate_case.hpp"
#include "number/arithmetic_case.hpp"
#include "number/float_case.hpp"
#include "number/function_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {

template void run_on_device(std::vector<arithmetic_case>&);
template void run_on_device(std::vector<float_case<float>>&);
template void run_on_device(std::vector<float_case<double>>&);
template void run_on_device(std::vector<allocate_case<decimal<2>, decimal<4>>>&);
template void run_on_device(std::vector<allocate_case<decimal32<2>, std::int64_t>>&);
template void run_on_device(std::vector<share_case>&);
template void run_on_device(std::vector<exit_case>&);

#define INSTANTIATE(A, B, Scale) \
  template void run_on_device(std::vector<function_case<A, B, Scale>>&)
CROSSFOOT_FUNCTION_TYPES(INSTANTIATE);

}  // namespace crossfoot::test
