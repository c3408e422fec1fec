// Memory for inputs and baselines, which owe nothing to the library.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <span>
#include <stdexcept>

namespace crossfoot::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

/// A contiguous range in device or pinned host memory. Copies share it.
template <class T>
class array {
 public:
  static array on_device(std::size_t size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size * sizeof(T)));
    return {{memory, cudaFree}, size};
  }

  static array pinned(std::size_t size) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, size * sizeof(T)));
    return {{memory, cudaFreeHost}, size};
  }

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  array(std::shared_ptr<void> memory, std::size_t size) : memory_{std::move(memory)}, size_{size} {}

  std::shared_ptr<void> memory_;
  std::size_t size_;
};

}  // namespace crossfoot::bench
