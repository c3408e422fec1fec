#include "ledger/bulk/device.hpp"

#include "core/interop.hpp"

#include <crossfoot/number/error.hpp>

namespace crossfoot::ledger {

char* transfer_buffer::reserve(executor const& on, std::size_t bytes) {
  if (bytes > size_) {
    size_ = 0;
    // Pinning is slow, so leave room for a stretch with a few more lines.
    std::size_t const size = bytes + (memory_ ? bytes / 2 : bytes / 16);
    memory_ = detail::allocate_for_copies(on, size);
    size_ = size;
  }
  return static_cast<char*>(memory_.get());
}

bulk_device::bulk_device(std::function<executor()> open)
    : open_{std::move(open)}, started_{std::async(std::launch::async, [this] {
        try {
          give_back({open_()});
        } catch (std::exception const& cause) {
          fail(cause.what());
        }
      })} {}

bool bulk_device::is_ready() const {
  return started_.wait_for(std::chrono::seconds{0}) == std::future_status::ready && !failure();
}

workspace bulk_device::take() {
  if (std::lock_guard const lock{mutex_}; !idle_.empty()) {
    workspace last = std::move(idle_.back());
    idle_.pop_back();
    return last;
  }
  return {open_()};
}

void bulk_device::give_back(workspace used) {
  std::lock_guard const lock{mutex_};
  idle_.push_back(std::move(used));
}

void bulk_device::fail(std::string cause) {
  std::lock_guard const lock{mutex_};
  if (!failure_) failure_ = std::move(cause);
}

std::optional<std::string> bulk_device::failure() const {
  std::lock_guard const lock{mutex_};
  return failure_;
}

}  // namespace crossfoot::ledger
