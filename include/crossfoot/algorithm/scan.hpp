// Running totals in which every row is the exact sum so far, rounded at most once.
//
// `out` has as many rows as `values`. Its type is any that a sum of them may have: another float,
// or another width of the same scale. It is `values` itself, or does not overlap it. A null row
// repeats the total before it, and `out` has no nulls.
//
// A call that waits throws for the first row whose value is invalid or whose total does not fit,
// with that row in `error::index()`. Every total that fits has then been written all the same.
#pragma once

#include <crossfoot/accumulator/accumulator.hpp>
#include <crossfoot/algorithm/column_view.hpp>
#include <crossfoot/algorithm/executor.hpp>

#include <vector>

namespace crossfoot {

/// Rows to write, in host or device memory. It owns nothing.
class output_view {
 public:
  /// `data` is aligned as for a `column_view`.
  output_view(void* data, std::size_t rows, crossfoot::type type) : view_{data, rows, type} {}

  template <detail::number_range Range>
  output_view(Range&& values)
      : output_view{detail::raw_pointer(std::data(values)), std::size(values),
                    crossfoot::type::of<detail::range_value_t<Range>>()} {}

  [[nodiscard]] void* data() const noexcept { return const_cast<void*>(view_.data()); }
  [[nodiscard]] column_view const& view() const noexcept { return view_; }

 private:
  column_view view_;
};

namespace detail {

/// The `sum_state` of an accumulator of `of`, if there is one.
struct scan_state {
  void* state = nullptr;
  type of = type::int32();

  template <class T>
  static scan_state from(accumulator<T>* total) noexcept {
    return {total, type::of<T>()};
  }
};

void scan(executor const& on, column_view const& values, output_view const& out, bool exclusive,
          scan_state total);
void scan_async(gpu const& on, column_view const& values, output_view const& out, bool exclusive,
                scan_state total);

}  // namespace detail

/// Row i is the sum of rows 0 to i. Waits.
inline void inclusive_scan(executor const& on, column_view const& values, output_view const& out) {
  detail::scan(on, values, out, false, {});
}

/// Row i is the sum of the rows before it. Waits.
inline void exclusive_scan(executor const& on, column_view const& values, output_view const& out) {
  detail::scan(on, values, out, true, {});
}

/// Starts from `total`, such as an opening balance, and adds the rows to it unless the call throws.
/// A scan in chunks through one accumulator gives the bits of a single call.
template <class T>
void inclusive_scan(executor const& on, column_view const& values, output_view const& out,
                    accumulator<T>& total) {
  detail::scan(on, values, out, false, detail::scan_state::from(&total));
}

template <class T>
void exclusive_scan(executor const& on, column_view const& values, output_view const& out,
                    accumulator<T>& total) {
  detail::scan(on, values, out, true, detail::scan_state::from(&total));
}

// In stream order, over device memory, without waiting. A total that does not fit, or that includes
// an invalid value, is written as the invalid value; so `out` cannot have an integer type.

inline void inclusive_scan_async(gpu const& on, column_view const& values, output_view const& out) {
  detail::scan_async(on, values, out, false, {});
}

inline void exclusive_scan_async(gpu const& on, column_view const& values, output_view const& out) {
  detail::scan_async(on, values, out, true, {});
}

template <class T>
void inclusive_scan_async(gpu const& on, column_view const& values, output_view const& out,
                          accumulator<T>* total) {
  detail::scan_async(on, values, out, false, detail::scan_state::from(total));
}

template <class T>
void exclusive_scan_async(gpu const& on, column_view const& values, output_view const& out,
                          accumulator<T>* total) {
  detail::scan_async(on, values, out, true, detail::scan_state::from(total));
}

// Each run of consecutive rows with equal integer keys starts again from zero. These wait.

void inclusive_scan_by_key(executor const& on, std::vector<column_view> const& keys,
                           column_view const& values, output_view const& out);
void exclusive_scan_by_key(executor const& on, std::vector<column_view> const& keys,
                           column_view const& values, output_view const& out);

// Each row gets the running total of the rows with its keys, wherever they lie. These wait, and
// take fewer than 2^31 rows, because they sort them in the memory of `on`.

void inclusive_scan_by_group(executor const& on, std::vector<column_view> const& keys,
                             column_view const& values, output_view const& out);
void exclusive_scan_by_group(executor const& on, std::vector<column_view> const& keys,
                             column_view const& values, output_view const& out);

}  // namespace crossfoot
