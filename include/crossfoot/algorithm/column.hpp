// Columns that algorithms return.
#pragma once

#include <crossfoot/algorithm/column_view.hpp>
#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/algorithm/scalar.hpp>

#include <vector>

namespace crossfoot {
namespace detail {
struct column_access;
}

/// Owns its rows, in the memory of the executor that made it. Copies share them.
class column {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return view_.size(); }
  [[nodiscard]] crossfoot::type type() const noexcept { return view_.type(); }

  /// Good while this column or a copy of it lives.
  [[nodiscard]] column_view view() const noexcept { return view_; }
  operator column_view() const noexcept { return view_; }

  /// Null rows come back as zero. Throws if `T` is not the column's type.
  template <class T>
  [[nodiscard]] std::vector<T> to_host() const {
    detail::require_type("to_host", type(), crossfoot::type::of<T>());
    std::vector<T> values(size());
    copy_values(values.data());
    return values;
  }

  /// The same rows, with their nulls, in the memory of `on`.
  [[nodiscard]] column copy_to(executor const& on) const;

  /// Fetches one row; on a GPU that waits for the stream. Throws if there is no such row.
  [[nodiscard]] scalar at(std::size_t row) const;

 private:
  friend detail::column_access;

  column(std::shared_ptr<detail::backend> backend, std::shared_ptr<void> values,
         std::shared_ptr<void> validity, std::size_t rows, crossfoot::type type);

  void copy_values(void* host) const;

  std::shared_ptr<detail::backend> backend_;
  std::shared_ptr<void> values_;
  std::shared_ptr<void> validity_;
  column_view view_;
};

}  // namespace crossfoot
