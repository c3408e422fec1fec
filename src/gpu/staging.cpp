#include "gpu/staging.hpp"

#include "algorithm/backend.hpp"

#include <omp.h>

namespace crossfoot::detail {

constexpr std::size_t slot_bytes = std::size_t{16} << 20;

// More threads than this do not copy faster than the bus.
staging::staging(cudaStream_t stream)
    : stream_{stream}, copier_{std::min(omp_get_max_threads(), 12)} {}

staging::~staging() {
  for (slot const& used : slots_) {
    if (used.idle == nullptr) continue;
    cudaEventSynchronize(used.idle);
    cudaEventDestroy(used.idle);
    cudaFreeHost(used.memory);
  }
}

staging::slot& staging::acquire() {
  slot& next = slots_[next_++ % slots_.size()];
  if (next.idle == nullptr) {
    check_cuda(cudaEventCreateWithFlags(&next.idle, cudaEventDisableTiming), "making an event");
  }
  check_cuda(cudaEventSynchronize(next.idle), "waiting for a copy");
  if (next.memory == nullptr) {
    check_cuda(cudaMallocHost(&next.memory, slot_bytes), "pinning host memory");
  }
  return next;
}

void staging::upload(void* device, void const* host, std::size_t bytes) {
  std::lock_guard const lock{mutex_};
  for (std::size_t done = 0; done < bytes; done += slot_bytes) {
    std::size_t const size = std::min(slot_bytes, bytes - done);
    slot const& through = acquire();
    backend_of(copier_)->copy_in(through.memory, static_cast<char const*>(host) + done, size);
    check_cuda(cudaMemcpyAsync(static_cast<char*>(device) + done, through.memory, size,
                               cudaMemcpyHostToDevice, stream_),
               "copying to the device");
    check_cuda(cudaEventRecord(through.idle, stream_), "recording a copy");
  }
}

void staging::download(void* host, void const* device, std::size_t bytes) {
  std::lock_guard const lock{mutex_};
  auto const start = [&](std::size_t done) {
    slot const& through = acquire();
    check_cuda(cudaMemcpyAsync(through.memory, static_cast<char const*>(device) + done,
                               std::min(slot_bytes, bytes - done), cudaMemcpyDeviceToHost, stream_),
               "copying from the device");
    check_cuda(cudaEventRecord(through.idle, stream_), "recording a copy");
    return &through;
  };
  slot const* arriving = start(0);
  for (std::size_t done = 0; done < bytes; done += slot_bytes) {
    slot const* const current = arriving;
    if (done + slot_bytes < bytes) arriving = start(done + slot_bytes);
    check_cuda(cudaEventSynchronize(current->idle), "waiting for the stream");
    backend_of(copier_)->copy_in(static_cast<char*>(host) + done, current->memory,
                                 std::min(slot_bytes, bytes - done));
  }
}

}  // namespace crossfoot::detail
