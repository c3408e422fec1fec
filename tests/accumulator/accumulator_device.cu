#include "accumulator/accumulator_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {

template void run_on_device(std::vector<accumulator_case<decimal<2>>>&);
template void run_on_device(std::vector<accumulator_case<decimal64<4>>>&);
template void run_on_device(std::vector<accumulator_case<decimal32<-1>>>&);
template void run_on_device(std::vector<accumulator_case<binary_fixed<32>>>&);
template void run_on_device(std::vector<accumulator_case<std::int32_t>>&);
template void run_on_device(std::vector<accumulator_case<std::int64_t>>&);
template void run_on_device(std::vector<accumulator_case<float>>&);
template void run_on_device(std::vector<accumulator_case<double>>&);

}  // namespace crossfoot::test
