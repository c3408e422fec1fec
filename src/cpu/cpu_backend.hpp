// The back end for host threads.
#pragma once

#include "algorithm/backend.hpp"
#include "algorithm/row_range.hpp"

#include <algorithm>

// Compiles a function for each x86 vector width; the loader picks the widest that the CPU has.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CROSSFOOT_SIMD_CLONES \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && defined(__clang__)
#define CROSSFOOT_SIMD_CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CROSSFOOT_SIMD_CLONES
#endif

namespace crossfoot::detail {

class cpu_backend final : public backend {
 public:
  explicit cpu_backend(int threads) noexcept : threads_{threads} {}

  buffer allocate(std::size_t bytes) override;
  void fill(void* to, std::uint8_t byte, std::size_t bytes) override;
  void copy_in(void* to, void const* from, std::size_t bytes) override;
  void copy_out(void* to, void const* from, std::size_t bytes) override {
    copy_in(to, from, bytes);
  }
  bool resident(void const*) const override { return true; }
  bool is_host() const noexcept override { return true; }
  void wait() override {}

  void sum(column_view const& values, bool absolute, void* state) override;
  pass_report add_to_groups(group_pass const& pass) override;
  std::optional<job_failure> run(row_job const& job, std::size_t count) override;
  std::optional<job_failure> run(element_job const& job, std::size_t count) override;
  std::optional<job_failure> run(group_job const& job, std::size_t count) override;

  /// How many parts `rows` rows are worth, if a thread pays for itself after `grain` of them.
  [[nodiscard]] int parts_for(std::size_t rows, std::size_t grain) const noexcept {
    if (tuned.blocks != 0) return tuned.blocks;
    return static_cast<int>(std::clamp<std::size_t>(rows / grain, 1, threads_));
  }

  /// Calls `work(part)`, which must not throw, for each part in [0, parts).
  template <class Work>
  void parallel(int parts, Work const& work) const {
    if (parts == 1) return work(0);
#pragma omp parallel for num_threads(std::min(parts, threads_)) schedule(dynamic)
    for (int part = 0; part < parts; ++part) work(part);
  }

 private:
  int threads_;
};

}  // namespace crossfoot::detail
