// Launching kernels in a shape that suits the device at hand.
#pragma once

#include <crossfoot/device/detail/launch_limits.hpp>
#include <crossfoot/number/error.hpp>

#include <cuda_runtime.h>

#include <map>
#include <mutex>
#include <tuple>

// For kernels that call a user's function. With -rdc, a function that is not inlined gets its
// registers before its callers are known, and the link fails if it has more than a bound allows.
// Such a build has no bounds, and `launcher::fit_to` finds how many threads fit.
#ifdef __CUDACC_RDC__
#define CROSSFOOT_LAUNCH_BOUNDS(...)
#else
#define CROSSFOOT_LAUNCH_BOUNDS(...) __launch_bounds__(__VA_ARGS__)
#endif

namespace crossfoot::detail {

/// Throws if a CUDA call failed. `step` says what was being done.
inline void check_cuda(cudaError_t status, char const* step) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // So that the caller's next check does not see it too.
  throw cuda_error{status == cudaErrorMemoryAllocation ? errc::out_of_memory : errc::device,
                   std::string{"gpu: "} + step + " failed: " + cudaGetErrorString(status)};
}

/// Makes a device current until it goes out of scope.
class device_scope {
 public:
  explicit device_scope(int device) noexcept : wanted_{device} {
    // If these fail, so does the call that follows, and it reports.
    if (cudaGetDevice(&before_) == cudaSuccess && before_ != wanted_) cudaSetDevice(wanted_);
  }
  device_scope(device_scope const&) = delete;
  device_scope& operator=(device_scope const&) = delete;
  ~device_scope() {
    if (before_ != wanted_) cudaSetDevice(before_);
  }

 private:
  int wanted_;
  int before_ = wanted_;
};

struct launch_shape {
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
};

/// What a kernel asks of each of its threads.
struct thread_work {
  int threads;  ///< The most in a block.
  std::size_t rows = 1;
  std::size_t shared_bytes = 0;
};

/// A stream of the current device, and what that device can hold.
class launcher {
 public:
  launcher(cudaStream_t stream, launch_limits const& limits) : stream_{stream}, limits_{limits} {
    check_cuda(cudaGetDevice(&device_), "finding a GPU");
    multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
    shared_bytes_ = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - own_static_bytes;
    l2_bytes_ = attribute(cudaDevAttrL2CacheSize);
  }

  [[nodiscard]] cudaStream_t stream() const noexcept { return stream_; }
  [[nodiscard]] int device() const noexcept { return device_; }
  /// The most that `fill_device` gives.
  [[nodiscard]] std::size_t max_blocks() const noexcept {
    return std::size_t{32} * multiprocessors_;
  }
  [[nodiscard]] std::size_t l2_bytes() const noexcept { return l2_bytes_; }

  /// The dynamic shared memory that one block may have.
  [[nodiscard]] std::size_t shared_bytes() const noexcept {
    return limited(shared_bytes_, limits_.shared_bytes);
  }

  /// From now on leaves room for the registers and the static shared memory of `kernel`, which
  /// calls a user's function and so may have any amount. Call this once, before anything is sized.
  template <class... Parameters>
  void fit_to(void (*kernel)(Parameters...)) {
    cudaFuncAttributes found{};
    check_cuda(cudaFuncGetAttributes(&found, reinterpret_cast<void const*>(kernel)),
               "loading a kernel");
    shared_bytes_ -= greater(found.sharedSizeBytes, own_static_bytes) - own_static_bytes;
    max_threads_ = found.maxThreadsPerBlock / 32 * 32;
  }

  /// Whole warps, up to `wanted` threads, as many as have room for their shared memory.
  [[nodiscard]] unsigned threads(int wanted, std::size_t shared_per_thread = 0) const noexcept {
    std::size_t const room = shared_bytes() / greater<std::size_t>(shared_per_thread, 1) / 32 * 32;
    std::size_t const most = limited(lesser(wanted, max_threads_), limits_.block_threads);
    return static_cast<unsigned>(shared_per_thread == 0 ? most : lesser(most, room));
  }

  /// As many blocks as can run at once, or one for each of `tiles` if that is fewer.
  template <class... Parameters>
  [[nodiscard]] launch_shape fill_device(void (*kernel)(Parameters...), std::size_t tiles,
                                         unsigned threads, std::size_t shared) const {
    std::size_t const resident =
        resident_blocks(reinterpret_cast<void const*>(kernel), threads, shared);
    auto const blocks = static_cast<int>(greater<std::size_t>(lesser(resident, tiles), 1));
    return {static_cast<unsigned>(limited(blocks, limits_.blocks)), threads, shared};
  }

  /// For tiles so long that a fixed share of them would leave multiprocessors idle at the end.
  [[nodiscard]] launch_shape one_block_each(std::size_t tiles, unsigned threads) const noexcept {
    return {static_cast<unsigned>(
                limited(static_cast<int>(lesser<std::size_t>(tiles, 1U << 30)), limits_.blocks)),
            threads, 0};
  }

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), launch_shape const& shape,
              std::type_identity_t<Parameters> const&... arguments) const {
    void* addresses[] = {const_cast<Parameters*>(&arguments)...};
    check_cuda(cudaLaunchKernel(reinterpret_cast<void const*>(kernel), shape.blocks, shape.threads,
                                addresses, shape.shared_bytes, stream_),
               "launching a kernel");
  }

  /// Launches a kernel that strides over `rows` rows, with as many blocks as can run at once.
  template <class... Parameters>
  void launch_over(void (*kernel)(Parameters...), std::size_t rows, thread_work const& each,
                   std::type_identity_t<Parameters> const&... arguments) const {
    unsigned const count = threads(each.threads, each.shared_bytes);
    std::size_t const tiles = divide_up(rows, count * each.rows);
    launch(kernel, fill_device(kernel, tiles, count, count * each.shared_bytes), arguments...);
  }

  /// Launches a thread for each of `count` indexes, in blocks of up to `wanted` threads. The kernel
  /// must still stride, because the number of blocks is limited.
  template <class... Parameters>
  void launch_each(void (*kernel)(Parameters...), std::size_t count, int wanted,
                   std::type_identity_t<Parameters> const&... arguments) const {
    unsigned const each = threads(wanted);
    launch(kernel, one_block_each(divide_up<std::size_t>(count, each), each), arguments...);
  }

 private:
  /// No kernel of ours that takes dynamic shared memory declares more static shared memory.
  static constexpr std::size_t own_static_bytes = 3072;

  template <class T>
  static T limited(T value, T limit) noexcept {
    return limit != 0 ? lesser(value, limit) : value;
  }

  [[nodiscard]] int attribute(cudaDeviceAttr which) const {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device_), "reading the GPU's limits");
    return value;
  }

  /// Remembered, because asking costs as much as a small launch.
  int resident_blocks(void const* kernel, unsigned threads, std::size_t shared) const {
    std::lock_guard const lock{mutex_};
    int& blocks = resident_[{kernel, threads, shared}];
    if (blocks == 0) {
      // Always the same value for a kernel, so that launchers do not undo each other's setting.
      if (shared != 0) {
        check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(shared_bytes_)),
                   "loading a kernel");
      }
      check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel,
                                                               static_cast<int>(threads), shared),
                 "sizing a kernel");
    }
    return blocks * multiprocessors_;
  }

  cudaStream_t stream_;
  launch_limits const& limits_;
  int device_ = 0;
  int multiprocessors_ = 0;
  int max_threads_ = 1024;
  std::size_t shared_bytes_ = 0;
  std::size_t l2_bytes_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<void const*, unsigned, std::size_t>, int> resident_;
};

}  // namespace crossfoot::detail
