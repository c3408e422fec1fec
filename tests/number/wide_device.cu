#include "number/wide_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {

template void run_on_device(std::vector<wide_case<2>>&);
template void run_on_device(std::vector<wide_case<3>>&);
template void run_on_device(std::vector<wide_case<4>>&);
template void run_on_device(std::vector<wide_case<5>>&);

}  // namespace crossfoot::test
