// Borrowed columns, in Arrow's layout.
#pragma once

#include <crossfoot/algorithm/type.hpp>

#include <iterator>

namespace crossfoot {
namespace detail {

template <class T>
constexpr T* raw_pointer(T* pointer) noexcept {
  return pointer;
}

/// For Thrust's device pointers.
template <class Pointer>
constexpr auto raw_pointer(Pointer const& pointer) noexcept -> decltype(pointer.get()) {
  return pointer.get();
}

template <class Range>
using range_pointer_t = decltype(raw_pointer(std::data(std::declval<Range&>())));

template <class Range>
using range_value_t = std::remove_cvref_t<decltype(*std::declval<range_pointer_t<Range>>())>;

/// A contiguous range of numbers: an array, a vector, a span or a `thrust::device_vector`.
template <class Range>
concept number_range =
    fixed_point<range_value_t<Range>> || std::is_arithmetic_v<range_value_t<Range>>;

}  // namespace detail

/// Rows [offset, offset + rows) of `data`, in host or device memory. It owns nothing.
class column_view {
 public:
  /// Row i is null if `validity` is given and its bit offset + i is clear; its bytes may then hold
  /// anything. `data` is aligned to the size of a value, or to 8 bytes if that is less.
  column_view(void const* data, std::size_t rows, crossfoot::type type,
              std::uint8_t const* validity = nullptr, std::size_t offset = 0);

  template <detail::number_range Range>
  column_view(Range const& values, std::uint8_t const* validity = nullptr)
      : column_view{detail::raw_pointer(std::data(values)), std::size(values),
                    crossfoot::type::of<detail::range_value_t<Range const>>(), validity} {}

  /// Where row 0 would be if the offset were 0.
  [[nodiscard]] void const* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t size() const noexcept { return rows_; }
  [[nodiscard]] crossfoot::type type() const noexcept { return type_; }
  [[nodiscard]] std::uint8_t const* validity() const noexcept { return validity_; }
  [[nodiscard]] std::size_t offset() const noexcept { return offset_; }

  /// Throws if the rows are not all in the view.
  [[nodiscard]] column_view slice(std::size_t first, std::size_t rows) const;

 private:
  void const* data_;
  std::size_t rows_;
  crossfoot::type type_;
  std::uint8_t const* validity_;
  std::size_t offset_;
};

}  // namespace crossfoot
