#pragma once

#include <crossfoot/device/detail/launch.hpp>

#include "support/apply.hpp"

#include <memory>

namespace crossfoot::test {

template <class Case>
__global__ void run_each(Case* cases, std::size_t count) {
  std::size_t const index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) cases[index].run();
}

/// Calls `launch` with a copy of `cases` on the device, and copies that back.
template <class Case, class Launch>
void launch_on_copy(std::vector<Case>& cases, Launch const& launch) {
  using detail::check_cuda;
  std::size_t const bytes = cases.size() * sizeof(Case);
  Case* device = nullptr;
  check_cuda(cudaMalloc(&device, bytes), "allocating");
  std::unique_ptr<Case, decltype(&cudaFree)> const owner{device, cudaFree};
  check_cuda(cudaMemcpy(device, cases.data(), bytes, cudaMemcpyDefault), "copying cases");
  launch(device);
  check_cuda(cudaGetLastError(), "launching");
  check_cuda(cudaMemcpy(cases.data(), device, bytes, cudaMemcpyDefault), "copying results");
}

template <class Case>
void run_on_device(std::vector<Case>& cases) {
  launch_on_copy(cases,
                 [&](Case* copy) { run_each<<<cases.size() / 64 + 1, 64>>>(copy, cases.size()); });
}

}  // namespace crossfoot::test
