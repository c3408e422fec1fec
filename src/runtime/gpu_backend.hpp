// The back end for a CUDA device.
#pragma once

#include <crossfoot/device/detail/launch.hpp>

#include "core/backend.hpp"
#include "runtime/gpu_staging.hpp"

namespace crossfoot::detail {

class gpu_backend final : public backend {
 public:
  gpu_backend(cudaStream_t stream, cudaMemPool_t pool);
  ~gpu_backend() override;

  buffer allocate(std::size_t bytes) override;
  void fill(void* to, std::uint8_t byte, std::size_t bytes) override;
  void copy_in(void* to, void const* from, std::size_t bytes) override;
  void copy_out(void* to, void const* from, std::size_t bytes) override;
  bool resident(void const* pointer) const override;
  void wait() override;
  void sort_ids(std::uint64_t* keys, std::uint32_t* ids, std::size_t count, int bits) override;
  void exclusive_sums(std::uint32_t* counts, std::size_t size) override;

  [[nodiscard]] cudaMemPool_t pool() const noexcept { return pool_; }
  [[nodiscard]] launcher const& device() const noexcept { return device_; }
  [[nodiscard]] device_scope enter() const noexcept { return device_scope{device_.device()}; }

  /// Keeps the stream alive for as long as any buffer may be freed in it.
  void keep(std::shared_ptr<void> stream) noexcept { own_stream_ = std::move(stream); }

 private:
  std::shared_ptr<void> own_stream_;
  launcher device_;
  staging staging_;
  cudaMemPool_t pool_;
  bool owns_pool_;
};

/// Whether this build holds code that the current device can run. Loads one kernel to find out.
[[nodiscard]] cudaError_t load_a_kernel() noexcept;

}  // namespace crossfoot::detail
