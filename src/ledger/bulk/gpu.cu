// The jobs of the bulk parser, compiled for the device.
#include "ledger/bulk/jobs.hpp"
#include "runtime/gpu_run.cuh"

namespace crossfoot::detail {

template struct gpu_job<ledger::count_lines>;
template struct gpu_job<ledger::write_line_ends>;
template struct gpu_job<ledger::parse_lines>;

}  // namespace crossfoot::detail
