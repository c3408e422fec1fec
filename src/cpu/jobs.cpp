// Runs jobs on host threads.
#include "cpu/cpu_backend.hpp"

namespace crossfoot::detail {
namespace {

constexpr std::size_t row_grain = 4096;

/// Takes the job by value, so that the compiler knows that its stores do not change it.
template <class Job>
std::optional<job_failure> run_range(Job const job, row_range range) {
  std::optional<job_failure> first;
  for (std::size_t index = range.first; index < range.last; ++index) {
    if constexpr (std::is_void_v<decltype(job(index))>) {
      job(index);
    } else if (errc const code = job(index); code != errc::none && !first) {
      first = {index, code};
    }
  }
  return first;
}

template <class Job>
std::optional<job_failure> run_job(cpu_backend const& on, Job const& job, std::size_t count,
                                   std::size_t grain = row_grain) {
  for (auto const& failure :
       on.map_parts({0, count}, grain, [&](row_range range) { return run_range(job, range); })) {
    if (failure) return failure;
  }
  return {};
}

}  // namespace

errc run_on_host(group_job const& job) {
  auto const failure = std::visit([](auto const& one) { return run_range(one, {0, 1}); }, job);
  return failure ? failure->code : errc::none;
}

std::optional<job_failure> cpu_backend::run(row_job const& job, std::size_t count) {
  return std::visit([&](auto const& one) { return run_job(*this, one, count); }, job);
}

std::optional<job_failure> cpu_backend::run(element_job const& job, std::size_t count) {
  return std::visit([&](auto const& one) { return run_job(*this, one, count); }, job);
}

std::optional<job_failure> cpu_backend::run(scan_job const& job, std::size_t count) {
  // One chunk of a scan is enough for a thread.
  std::size_t const grain = std::holds_alternative<scatter_rows>(job) ? row_grain : 1;
  return std::visit([&](auto const& one) { return run_job(*this, one, count, grain); }, job);
}

void cpu_backend::scan(scan_pass const& pass) {
  scan_in_chunks(*this, pass, parts_for(pass.rows, row_grain), nullptr);
}

std::optional<job_failure> cpu_backend::run(group_job const& job, std::size_t count) {
  return std::visit([&](auto const& one) { return run_job(*this, one, count); }, job);
}

}  // namespace crossfoot::detail
