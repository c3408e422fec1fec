// Exact sums by group of values that are computed on the way, and never written to memory.
//
// The function runs once for each row, in any order. It returns a pair, tuple or struct of two: an
// integer group in [0, groups), and a `T` or something that converts to it exactly. To add one
// row to up to 16 groups, it returns a `cuda::std::array` of such pairs.
#pragma once

#include <crossfoot/device/detail/computed_rows.cuh>

// For the caller's function.
#include <cuda/std/array>
#include <cuda/std/utility>

namespace crossfoot {

/// Adds `row_of(row)` for each row in [0, rows) to `sums`, without waiting. It allocates nothing
/// and fits in a CUDA graph.
template <class T, class Function>
void transform_group_by_async(gpu_ref const& on, std::size_t rows, Function const& row_of,
                              group_sums_ref<T> sums) {
  detail::gpu_call call{on};
  call.require_reachable("transform_group_by_async", detail::access::state(sums).header);
  detail::launch_computed_rows(call.device(), rows, row_of, detail::access::state(sums));
}

/// The same for `function(*i)` over any random-access iterators that work in a kernel.
template <class T, detail::row_iterator Iterator, class Function>
void transform_group_by_async(gpu_ref const& on, Iterator first, Iterator last,
                              Function const& function, group_sums_ref<T> sums) {
  transform_group_by_async(on, detail::rows_between("transform_group_by", first, last),
                           detail::iterated_rows<Iterator, Function>{first, function}, sums);
}

/// Returns the total of each group, on the host. Waits, and throws as `group_sums::totals` does.
template <class T, class Function>
[[nodiscard]] auto transform_group_by(gpu_ref const& on, std::size_t rows, std::size_t groups,
                                      Function const& row_of) {
  group_sums<T> sums{on, groups};
  transform_group_by_async(on, rows, row_of, sums.ref());
  return sums.totals();
}

template <class T, detail::row_iterator Iterator, class Function = detail::unchanged>
[[nodiscard]] auto transform_group_by(gpu_ref const& on, Iterator first, Iterator last,
                                      std::size_t groups, Function const& function = {}) {
  return transform_group_by<T>(on, detail::rows_between("transform_group_by", first, last), groups,
                               detail::iterated_rows<Iterator, Function>{first, function});
}

}  // namespace crossfoot
