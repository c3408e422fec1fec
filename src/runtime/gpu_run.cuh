// Runs a job on the device, a thread for each index.
#pragma once

#include "core/atomics.hpp"
#include "runtime/gpu_backend.hpp"

namespace crossfoot::detail {

inline constexpr int job_threads = 256;

/// The blocks of a job that must fit on a multiprocessor, which bounds its registers. Zero leaves
/// them to the compiler. A feature's gpu.cu may specialize this.
template <class Job>
inline constexpr int resident_job_blocks = 0;

/// Any one-dimensional launch works.
template <class Job>
__global__ void __launch_bounds__(job_threads, resident_job_blocks<Job>)
    job_kernel(__grid_constant__ Job const job, std::size_t count, std::uint64_t* first_failure) {
  std::size_t const step = std::size_t{gridDim.x} * blockDim.x;
  std::uint64_t failure = 0;
  for (std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count;
       index += step) {
    // One load for each thread is too few to keep memory busy.
    if constexpr (requires { job.prefetch(index); }) {
      if (index + 2 * step < count) job.prefetch(index + 2 * step);
    }
    if constexpr (can_fail<Job>) {
      errc const code = job(index);
      if (code != errc::none) failure = greater(failure, job_failure{index, code}.pack());
    } else {
      job(index);
    }
  }
  if (failure != 0) raise_to(first_failure, failure);
}

/// A feature may overload this for a job that has a better kernel.
template <class Job>
std::optional<job_failure> launch_job(gpu_backend& on, Job const& job, std::size_t count,
                                      int block_threads = job_threads) {
  auto const first = can_fail<Job> ? on.make_filled<std::uint64_t>(1) : nullptr;
  on.device().launch_over(job_kernel<Job>, count, {block_threads}, job, count, first.get());
  return job_failure::unpack(first ? on.fetch(first.get()) : 0);
}

template <class Job>
std::optional<job_failure> gpu_job<Job>::run(gpu_backend& on, Job const& job, std::size_t count) {
  if (count == 0) return {};
  auto const scope = on.enter();
  return launch_job(on, job, count);
}

}  // namespace crossfoot::detail
