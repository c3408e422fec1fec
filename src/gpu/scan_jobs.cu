// Compiles the scan jobs for the device.
#include "gpu/run_job.cuh"

namespace crossfoot::detail {

std::optional<job_failure> gpu_backend::run(scan_job const& job, std::size_t count) {
  return std::visit([&](auto const& one) { return run_job(*this, one, count); }, job);
}

}  // namespace crossfoot::detail
