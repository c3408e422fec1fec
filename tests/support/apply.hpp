// Runs the same header-only code in a host loop and in a kernel.
#pragma once

#include <vector>

namespace crossfoot::test {

/// A `Case` is a trivially copyable struct of inputs and outputs with a host and device `run()`.
/// Defined in apply.cuh, and instantiated in a .cu file, since Boost does not compile under nvcc.
template <class Case>
void run_on_device(std::vector<Case>& cases);

template <class Case>
void run_cases(bool on_device, std::vector<Case>& cases) {
#ifdef CROSSFOOT_HAS_CUDA
  if (on_device) return run_on_device(cases);
#endif
  static_cast<void>(on_device);
  for (Case& one : cases) one.run();
}

}  // namespace crossfoot::test
