// Copies between pageable host memory and the device.
#pragma once

#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/device/launch.hpp>

#include <array>

namespace crossfoot::detail {

/// A ring of pinned buffers. Host threads fill one while the device drains another, which is
/// several times as fast as the driver's own copy of pageable memory.
class staging {
 public:
  explicit staging(cudaStream_t stream);
  staging(staging const&) = delete;
  staging& operator=(staging const&) = delete;
  ~staging();

  /// Returns once `host` has been read.
  void upload(void* device, void const* host, std::size_t bytes);
  /// Waits for the stream.
  void download(void* host, void const* device, std::size_t bytes);

 private:
  struct slot {
    void* memory = nullptr;
    cudaEvent_t idle = nullptr;  ///< Follows the last copy that uses the memory.
  };

  /// The next slot, once it is idle. Pinning is slow, so it waits for the first use.
  slot& acquire();

  cudaStream_t stream_;
  cpu copier_;
  std::mutex mutex_;
  std::array<slot, 3> slots_;
  std::size_t next_ = 0;
};

}  // namespace crossfoot::detail
