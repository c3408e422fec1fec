#pragma once

#include "baselines.hpp"

namespace crossfoot::bench {

/// Sizes the scratch memory of `call(scratch, bytes)` once.
template <class Call>
work with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  return [call, scratch = array<char>::on_device(bytes)] {
    std::size_t size = scratch.size();
    check(call(scratch.data(), size));
  };
}

/// Runs `first`, copies `result` to the host and waits.
template <class T>
work then_fetch(work const& first, array<T> const& result) {
  return [first, result, host = array<T>::pinned(result.size())] {
    first();
    check(
        cudaMemcpyAsync(host.data(), result.data(), result.size() * sizeof(T), cudaMemcpyDefault));
    check(cudaStreamSynchronize(nullptr));
  };
}

}  // namespace crossfoot::bench
