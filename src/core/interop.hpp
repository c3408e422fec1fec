// What the command, or a binding to another language, needs of an executor, with no view of its
// back end.
#pragma once

#include <crossfoot/algorithm/column.hpp>

namespace crossfoot::detail {

/// A `gpu` on `device`, whichever is current.
[[nodiscard]] gpu gpu_on(int device, CUstream_st* stream, CUmemPoolHandle_st* pool);

/// A `gpu` whose work waits for no other stream's.
///
/// `cudaStreamPerThread` is no substitute. The driver destroys that stream when its thread ends,
/// and version 580 can deadlock there while other threads use the default stream.
[[nodiscard]] gpu gpu_with_own_stream();

/// Host memory that `on` copies with no staging: pinned, for a `gpu`.
[[nodiscard]] std::shared_ptr<void> allocate_for_copies(executor const& on, std::size_t bytes);

[[nodiscard]] bool runs_on_host(executor const& on) noexcept;

/// A column with no nulls, whose values are not set.
[[nodiscard]] column unset_column(executor const& on, std::size_t rows, type of);

/// In stream order. `to` lies in the memory of `on`, and `from` there or on the host.
void copy_bytes(executor const& on, void* to, void const* from, std::size_t bytes);

void wait_for(executor const& on);

/// Makes later work of a `gpu` wait for the `cudaEvent_t` that `event` points to, if it is not
/// null. Returns the GPU's device.
int follow_event(executor const& on, void const* event);

}  // namespace crossfoot::detail
