#include "number/text_case.hpp"
#include "support/apply.cuh"

namespace crossfoot::test {

template void run_on_device(std::vector<text_case>&);

}  // namespace crossfoot::test
