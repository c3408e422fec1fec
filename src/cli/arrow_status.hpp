// Turns Arrow's statuses into exceptions.
#pragma once

#include "cli/failure.hpp"

#include <arrow/result.h>

namespace crossfoot::cli {

inline void check(arrow::Status const& status) {
  if (!status.ok()) throw failure{status.message()};
}

template <class T>
T check(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace crossfoot::cli
