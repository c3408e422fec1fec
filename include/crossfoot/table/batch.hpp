// Ownership of Arrow's C structs.
#pragma once

#include <crossfoot/table/arrow_abi.hpp>

#include <utility>

namespace crossfoot::table {

/// Releases an `ArrowSchema`, `ArrowArray` or `ArrowArrayStream`, unless a consumer has moved it
/// out through `get()`. It starts empty, for a producer to fill.
template <class Struct>
class owned {
 public:
  owned() = default;
  owned(owned&& other) noexcept : value_{std::exchange(other.value_, {})} {}
  owned& operator=(owned&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~owned() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  [[nodiscard]] Struct* get() noexcept { return &value_; }
  [[nodiscard]] Struct const& operator*() const noexcept { return value_; }
  [[nodiscard]] Struct const* operator->() const noexcept { return &value_; }

 private:
  Struct value_{};
};

/// A record batch in host memory: a struct array whose children are the columns.
struct batch {
  owned<ArrowSchema> schema;
  owned<ArrowArray> array;
};

}  // namespace crossfoot::table
