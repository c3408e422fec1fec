#include "number/operator_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {

#define INSTANTIATE(A, B) template void run_on_device(std::vector<operator_case<A, B>>&)
CROSSFOOT_OPERAND_PAIRS(INSTANTIATE);

}  // namespace crossfoot::test
