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

cudaEvent_t make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  return event;
}

}  // namespace

staging::~staging() {
  if (stream_ != nullptr) {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }
  if (handover_ != nullptr) cudaEventDestroy(handover_);
  for (slot const& used : slots_) cudaEventDestroy(used.copied);
  for (void* const memory : {mailbox_, pinned_}) {
    if (memory != nullptr) cudaFreeHost(memory);
  }
}

void staging::prepare() {
  if (pinned_ == nullptr)
    check_cuda(cudaMallocHost(&pinned_, slot_bytes * 2 * tune::copy_threads),
               "pinning host memory");
  if (stream_ == nullptr)
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
  if (handover_ == nullptr) handover_ = make_event();
  while (std::ssize(slots_) < 2 * tune::copy_threads)
    slots_.push_back({static_cast<char*>(pinned_) + slots_.size() * slot_bytes, make_event()});
}

void staging::order(cudaStream_t earlier, cudaStream_t later) {
  check_cuda(cudaEventRecord(handover_, earlier), "ordering a copy");
  check_cuda(cudaStreamWaitEvent(later, handover_), "ordering a copy");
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

template <class Work>
void staging::share_out(std::size_t bytes, Work const& work) {
  std::lock_guard const lock{mutex_};
  prepare();
  order(device_.stream(), stream_);
  std::atomic<std::size_t> next = 0;
  auto const claim = [&] {
    std::size_t const first = std::min(next.fetch_add(slot_bytes), bytes);
    return row_range{first, std::min(first + slot_bytes, bytes)};
  };
  int const threads = static_cast<int>(std::min<std::size_t>(
      std::min(omp_get_max_threads(), tune::copy_threads), divide_up(bytes, slot_bytes)));
  std::atomic<cudaError_t> failure = cudaSuccess;
#pragma omp parallel num_threads(threads)
  {
    device_scope const scope{device_.device()};
    cudaError_t const status = work(&slots_[std::size_t{2} * omp_get_thread_num()], claim);
    if (status != cudaSuccess) failure = status;
  }
  order(stream_, device_.stream());
  check_cuda(failure, "copying between host and device");
}

cudaError_t staging::start(slot const& used, void* to, void const* from, std::size_t bytes) const {
  cudaError_t const status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_);
  return status != cudaSuccess ? status : cudaEventRecord(used.copied, stream_);
}

void staging::copy_in(void* to, void const* from, std::size_t bytes) {
  share_out(bytes, [&](slot const* slots, auto const& claim) {
    for (int turn = 0;; turn ^= 1) {
      row_range const piece = claim();
      if (piece.size() == 0) return cudaSuccess;
      slot const& used = slots[turn];
      cudaError_t status = cudaEventSynchronize(used.copied);
      if (status != cudaSuccess) return status;
      std::memcpy(used.memory, static_cast<char const*>(from) + piece.first, piece.size());
      status = start(used, static_cast<char*>(to) + piece.first, used.memory, piece.size());
      if (status != cudaSuccess) return status;
    }
  });
}

void staging::copy_out(void* to, void const* from, std::size_t bytes) {
  share_out(bytes, [&](slot const* slots, auto const& claim) {
    // Start the next piece on its way to one slot, and then empty the other.
    row_range arriving{};
    for (int turn = 0;; turn ^= 1) {
      row_range const piece = claim();
      slot const &coming = slots[turn], &full = slots[turn ^ 1];
      cudaError_t status = cudaSuccess;
      if (piece.size() != 0)
        status = start(coming, coming.memory, static_cast<char const*>(from) + piece.first,
                       piece.size());
      if (status == cudaSuccess) status = cudaEventSynchronize(full.copied);
      if (status != cudaSuccess) return status;
      std::memcpy(static_cast<char*>(to) + arriving.first, full.memory, arriving.size());
      if (piece.size() == 0) return cudaSuccess;
      arriving = piece;
    }
  });
}

}  // namespace crossfoot::detail
