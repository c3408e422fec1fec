// The device on which the workers of a run parse CSV in bulk.
#pragma once

#include <crossfoot/algorithm/executor.hpp>

#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace crossfoot::ledger {

/// Host memory that an executor copies at full speed.
class transfer_buffer {
 public:
  /// At least `bytes` bytes, aligned to 16. What they held is lost if there were fewer.
  [[nodiscard]] char* reserve(executor const& on, std::size_t bytes);

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

/// What one worker needs of a device. It takes milliseconds to make, so it serves file after file.
struct workspace {
  executor on;
  transfer_buffer text{};
  transfer_buffer results{};
};

/// It starts in the background, and the workers parse on the host until it has. They also do so
/// once it has failed, so no failure loses a row. Any thread may call.
class bulk_device {
 public:
  /// `open` makes an executor whose work waits for no other's.
  explicit bulk_device(std::function<executor()> open);

  /// Returns once the device has started or failed.
  void wait() const { started_.wait(); }

  [[nodiscard]] bool is_ready() const;

  /// Only if it `is_ready`. Throws if the device fails.
  [[nodiscard]] workspace take();
  void give_back(workspace used);

  /// Keeps the first cause.
  void fail(std::string cause);
  [[nodiscard]] std::optional<std::string> failure() const;

 private:
  std::function<executor()> open_;
  mutable std::mutex mutex_;  ///< Guards the next two.
  std::vector<workspace> idle_;
  std::optional<std::string> failure_;
  std::shared_future<void> started_;  ///< Last, so that its thread ends before the others go.
};

}  // namespace crossfoot::ledger
