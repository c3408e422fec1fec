#pragma once

#include <crossfoot/device/gpu_ref.hpp>

#include "device/kernels.hpp"

#include <crossfoot/accumulator/accumulator.hpp>

namespace crossfoot::test {

using detail::check_cuda;

gpu const& the_gpu();

/// Far quicker to compile than a `thrust::device_vector`. Its copies wait for the whole device.
template <class T>
class on_device {
 public:
  explicit on_device(std::size_t size) : size_{size} {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, size * sizeof(T) + 1), "allocating");
    memory_ = {memory, cudaFree};
    check_cuda(cudaMemset(memory, 0, size * sizeof(T)), "clearing");
  }

  explicit on_device(column_view const& values) : on_device{values.size()} { upload(values); }

  void upload(column_view const& values) const {
    copy(data(), static_cast<char const*>(values.data()) + values.offset() * sizeof(T));
  }

  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(size_);
    copy(values.data(), data());
    return values;
  }

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  void copy(void* to, void const* from) const {
    check_cuda(cudaGetLastError(), "launching");
    check_cuda(cudaDeviceSynchronize(), "running");
    if (size_ != 0)
      check_cuda(cudaMemcpy(to, from, size_ * sizeof(T), cudaMemcpyDefault), "copying");
    check_cuda(cudaDeviceSynchronize(), "copying");
  }

  std::shared_ptr<void> memory_;
  std::size_t size_;
};

/// Calls `use` with a value of one of the `kernel_types`.
template <class Use>
auto with_type(type of, Use use) {
  if (of == kernel_types[0]) return use(decimal<2>{});
  if (of == kernel_types[1]) return use(decimal32<1>{});
  if (of == kernel_types[2]) return use(std::int64_t{});
  return of == kernel_types[3] ? use(float{}) : use(double{});
}

template <class Total>
std::optional<scalar> shown(Total const& total) {
  if constexpr (detail::fixed_point<Total>) {
    if (!total.valid()) return std::nullopt;
  }
  return scalar{type::of<Total>(), &total};
}

template <class T>
summary shown(accumulator<T> const& sum) {
  return {shown(sum.total()),
          {sum.count(), sum.invalid_count() + sum.nan_count(), sum.positive_infinity_count(),
           sum.negative_infinity_count()}};
}

template <class T>
auto shown(std::vector<T> const& results) {
  std::vector<decltype(shown(results[0]))> all;
  for (T const& result : results) all.push_back(shown(result));
  return all;
}

}  // namespace crossfoot::test
