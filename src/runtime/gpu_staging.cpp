#include "runtime/gpu_staging.hpp"

#include "runtime/gpu_backend.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace crossfoot::detail {
namespace {

/// Smaller pieces lose time between their copies, and larger ones at the start of a batch.
constexpr std::size_t slot_bytes = std::size_t{2} << 20;

}  // namespace

staging::~staging() {
  for (slot const& used : slots_) cudaStreamDestroy(used.stream);
  for (void* const memory : {mailbox_, pinned_}) {
    if (memory != nullptr) cudaFreeHost(memory);
  }
}

void staging::prepare() {
  if (pinned_ == nullptr)
    check_cuda(cudaMallocHost(&pinned_, slot_bytes * 2 * tune::copy_threads),
               "pinning host memory");
  while (std::ssize(slots_) < 2 * tune::copy_threads) {
    slot made{static_cast<char*>(pinned_) + slots_.size() * slot_bytes};
    check_cuda(cudaStreamCreateWithFlags(&made.stream, cudaStreamNonBlocking), "making a stream");
    slots_.push_back(made);
  }
}

void staging::fetch(void* to, void const* from, std::size_t bytes) {
  std::lock_guard const lock{mutex_};
  if (mailbox_ == nullptr)
    check_cuda(cudaMallocHost(&mailbox_, small_bytes), "pinning host memory");
  check_cuda(cudaMemcpyAsync(mailbox_, from, bytes, cudaMemcpyDefault, device_.stream()),
             "copying from the device");
  check_cuda(cudaStreamSynchronize(device_.stream()), "waiting for the stream");
  std::memcpy(to, mailbox_, bytes);
}

void staging::copy(void* to, void const* from, std::size_t bytes, cudaMemcpyKind kind) {
  std::lock_guard const lock{mutex_};
  prepare();
  check_cuda(cudaStreamSynchronize(device_.stream()), "waiting for the stream");
  std::atomic<std::size_t> next = 0;
  std::atomic<cudaError_t> failure = cudaSuccess;
  auto const note = [&](cudaError_t status) {
    if (status != cudaSuccess) failure = status;
  };
  auto const size_at = [&](std::size_t offset) { return std::min(slot_bytes, bytes - offset); };
  int const threads = static_cast<int>(std::min<std::size_t>(
      std::min(omp_get_max_threads(), tune::copy_threads), divide_up(bytes, slot_bytes)));

#pragma omp parallel num_threads(threads)
  {
    device_scope const scope{device_.device()};
    slot const* const mine = slots_.data() + std::ptrdiff_t{2} * omp_get_thread_num();
    std::size_t offsets[2] = {bytes, bytes};  // Of each slot's copy in flight; `bytes` for none.
    for (int turn = 0; next < bytes || std::min(offsets[0], offsets[1]) < bytes; turn ^= 1) {
      auto const [memory, stream] = mine[turn];
      std::size_t& offset = offsets[turn];
      if (offset < bytes) note(cudaStreamSynchronize(stream));
      if (offset < bytes && kind == cudaMemcpyDeviceToHost)
        std::memcpy(static_cast<char*>(to) + offset, memory, size_at(offset));
      offset = next.fetch_add(slot_bytes);
      if (offset >= bytes) continue;
      if (kind == cudaMemcpyDeviceToHost) {
        note(cudaMemcpyAsync(memory, static_cast<char const*>(from) + offset, size_at(offset), kind,
                             stream));
      } else {
        std::memcpy(memory, static_cast<char const*>(from) + offset, size_at(offset));
        note(cudaMemcpyAsync(static_cast<char*>(to) + offset, memory, size_at(offset), kind,
                             stream));
      }
    }
  }
  check_cuda(failure, "copying between host and device");
}

}  // namespace crossfoot::detail
