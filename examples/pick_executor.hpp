#pragma once

#include <crossfoot/algorithm/executor.hpp>

#include <iostream>

/// The GPU if there is one, and otherwise the CPU. Only this line of the output depends on which.
inline crossfoot::executor pick_executor() {
  if (crossfoot::gpu::available()) {
    std::clog << "Running on the GPU\n";
    return crossfoot::gpu{};
  }
  std::clog << "Running on the CPU\n";
  return crossfoot::cpu{};
}
