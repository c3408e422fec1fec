// Exact totals of whole columns.
#pragma once

#include <crossfoot/accumulator/accumulator.hpp>
#include <crossfoot/algorithm/column_view.hpp>
#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/algorithm/scalar.hpp>

namespace crossfoot {
namespace detail {

/// `Asked`, or the total of `Range`'s values if that is void.
template <class Asked, class Range>
using total_t = std::conditional_t<std::is_void_v<Asked>,
                                   typename element<range_value_t<Range const>>::total, Asked>;

// `state` is the `sum_state` of an accumulator of `of`.
void sum_into(executor const& on, column_view const& values, type of, void* host_state);
void sum_async(gpu const& on, column_view const& values, type of, void* device_state);
void clear_async(gpu const& on, void* device_state, std::size_t bytes);

}  // namespace detail

/// Returns the exact, signed sum of the rows that are not null; for none, zero.
///
/// Floats round once, to nearest even, to their own type or to `result`. Other sums have 128 bits
/// at the scale of `values`, or the width of `result`. The bits do not depend on row order or on
/// `on`. Waits. Throws if an input is invalid, naming its row, or if the total does not fit.
[[nodiscard]] scalar sum(executor const& on, column_view const& values,
                         std::optional<type> result = {});

/// The same for the absolute values. This, and not `sum`, is what BLAS calls `asum`.
[[nodiscard]] scalar abs_sum(executor const& on, column_view const& values,
                             std::optional<type> result = {});

template <class Result = void, detail::number_range Range>
[[nodiscard]] auto sum(executor const& on, Range const& values) {
  using total = detail::total_t<Result, Range>;
  return sum(on, column_view{values}, type::of<total>()).template as<total>();
}

template <class Result = void, detail::number_range Range>
[[nodiscard]] auto abs_sum(executor const& on, Range const& values) {
  using total = detail::total_t<Result, Range>;
  return abs_sum(on, column_view{values}, type::of<total>()).template as<total>();
}

/// Adds `values` to an accumulator in host memory, as `+=` on each row would. Waits.
template <class T>
void sum_into(executor const& on, column_view const& values, accumulator<T>& total) {
  detail::sum_into(on, values, type::of<T>(), &detail::access::state(total));
}

/// Adds `values` to `*total` in stream order, without waiting. Both lie in device memory.
///
/// Invalid inputs are counted in `*total`. The call allocates nothing and fits in a CUDA graph, and
/// several streams may add to one accumulator at once.
template <class T>
void sum_async(gpu const& on, column_view const& values, accumulator<T>* total) {
  detail::sum_async(on, values, type::of<T>(), total);
}

/// Empties `count` accumulators in device memory, in stream order.
template <class T>
void clear_async(gpu const& on, accumulator<T>* totals, std::size_t count = 1) {
  detail::clear_async(on, totals, count * sizeof *totals);
}

}  // namespace crossfoot
