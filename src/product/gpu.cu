// Compiles the jobs of this folder for the device.
#include "product/pair_jobs.hpp"
#include "product/remainder_jobs.hpp"
#include "product/survey_jobs.hpp"
#include "runtime/gpu_run.cuh"

namespace crossfoot::detail {

// These jobs need many resident threads to hide the latency of memory. With no bound, their rare
// branches for wide types would take so many registers that few threads fit.
template <>
inline constexpr int resident_job_blocks<survey_segments> = 4;
template <>
inline constexpr int resident_job_blocks<write_remainders<byte_remainders>> = 4;
template <class Finish>
inline constexpr int resident_job_blocks<finish_quickly<Finish>> = 4;

/// A matrix may have few lines, and small blocks spread those over the multiprocessors.
std::optional<job_failure> launch_job(gpu_backend& on, survey_lines const& job, std::size_t count) {
  return launch_job(on, job, count, 32);
}

/// A thread for each index, so that the blocks that run together write neighbouring memory. In a
/// grid-stride loop they drift apart, and the writes are slower (`matmul_double_long`).
std::optional<job_failure> launch_job(gpu_backend& on, write_remainders<byte_remainders> const& job,
                                      std::size_t count) {
  on.device().launch_each(job_kernel<write_remainders<byte_remainders>>, count, job_threads, job,
                          count, nullptr);
  return {};
}

template struct gpu_job<survey_segments>;
template struct gpu_job<survey_lines>;
template struct gpu_job<sample_widths>;
template struct gpu_job<mark_segments>;
template struct gpu_job<place_segments>;
template struct gpu_job<list_segments>;
template struct gpu_job<write_remainders<byte_remainders>>;
template struct gpu_job<write_remainders<double_remainders>>;
template struct gpu_job<carry_sums<byte_remainders>>;
template struct gpu_job<carry_sums<double_remainders>>;
template struct gpu_job<finish_quickly<product_cells>>;
template struct gpu_job<finish_exactly<product_cells>>;
template struct gpu_job<finish_line_products>;
template struct gpu_job<read_moments>;
template struct gpu_job<estimate_variables>;
template struct gpu_job<finish_quickly<pair_cells<false>>>;
template struct gpu_job<finish_exactly<pair_cells<false>>>;
template struct gpu_job<finish_quickly<pair_cells<true>>>;
template struct gpu_job<finish_exactly<pair_cells<true>>>;

}  // namespace crossfoot::detail
