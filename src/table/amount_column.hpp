// Brings the batches of one column of amounts to one type.
#pragma once

#include <crossfoot/algorithm/column_view.hpp>

#include "table/arrow_import.hpp"

#include <span>
#include <vector>

namespace crossfoot::detail {

/// Decimals and integers become decimal128 at the largest scale so far; floats stay as they are.
class amount_column {
 public:
  /// Throws unless the field holds integers, floats, or decimals of up to 128 bits.
  explicit amount_column(ArrowSchema const& field);
  /// For computed values, which are only ever admitted.
  amount_column(std::string name, crossfoot::type type) : name_{std::move(name)}, type_{type} {}

  [[nodiscard]] std::string const& name() const noexcept { return name_; }
  /// Only its scale ever changes, and only upward.
  [[nodiscard]] crossfoot::type type() const noexcept { return type_; }

  /// The largest magnitude of a coefficient so far. Saved states hold it, so it is no estimate.
  [[nodiscard]] uint128 largest() const noexcept { return largest_; }

  /// Returns the rows in `type()`, after raising that if they have a larger scale. The view is good
  /// until the next call. Throws if any value so far has more than 38 digits in that type.
  [[nodiscard]] column_view convert(arrow_column const& column);

  /// Brings rows that `convert` returned in the type `had` to `type()`.
  void catch_up(std::span<int128> rows, crossfoot::type had) const;

  /// As if the rows that `other` has seen had been converted here.
  void merge(amount_column const& other);

  /// As if rows of this type, with coefficients up to this size, had been converted here.
  void admit(crossfoot::type added, uint128 largest);

 private:
  std::string name_;
  crossfoot::type type_;
  uint128 largest_ = 0;  ///< The largest magnitude of a coefficient so far.
  std::vector<int128> converted_;
};

}  // namespace crossfoot::detail
