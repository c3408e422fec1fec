// Copies between pageable host memory and the device.
#pragma once

#include <crossfoot/device/detail/launch.hpp>

#include <vector>

namespace crossfoot::detail {

/// Each of several host threads fills one pinned buffer while the device drains its other one. That
/// is several times as fast as the driver's own copy of pageable memory, and no thread waits for
/// another. All copies share one stream, since the device loses time on each change between
/// streams.
class staging {
 public:
  explicit staging(launcher const& device) noexcept : device_{device} {}
  staging(staging const&) = delete;
  staging& operator=(staging const&) = delete;
  ~staging();

  /// Copies in the order of the device's stream. It returns once `from` is read, so the next call
  /// fills buffers while the device drains the last of these.
  void copy_in(void* to, void const* from, std::size_t bytes);

  /// Copies after the work that is already in the stream, and waits.
  void copy_out(void* to, void const* from, std::size_t bytes);

  /// The same for up to `small_bytes`, as results and flags are.
  void fetch(void* to, void const* from, std::size_t bytes);

  static constexpr std::size_t small_bytes = 4096;

 private:
  struct slot {
    char* memory = nullptr;
    cudaEvent_t copied = nullptr;  ///< Follows the last copy to or from `memory`.
  };

  /// Pinning is slow, so it waits for the first use.
  void prepare();

  /// Makes the work that `later` gets from now on wait for what `earlier` has.
  void order(cudaStream_t earlier, cudaStream_t later);

  /// Starts a copy to or from a slot.
  cudaError_t start(slot const& used, void* to, void const* from, std::size_t bytes) const;

  /// Calls `work(slots, claim)` on each of several threads, with its two slots. `claim()` gives the
  /// next piece of the bytes, which is empty at their end. `work` returns a status.
  template <class Work>
  void share_out(std::size_t bytes, Work const& work);

  launcher const& device_;
  std::mutex mutex_;
  void* mailbox_ = nullptr;
  void* pinned_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t handover_ = nullptr;
  std::vector<slot> slots_;  ///< Two for each thread.
};

}  // namespace crossfoot::detail
