// Random columns of any type, with the exact value of each row beside its bytes.
#pragma once

#include "support/backends.hpp"
#include "support/values.hpp"

#include <crossfoot/algorithm/column.hpp>

namespace crossfoot::test {

bool is_float(type of);
int radix_of(type of);
/// The largest coefficient or integer.
big limit_of(type of);
/// 128 bits at the scale of `of`, or `of` itself for floats.
type total_type_of(type of);

/// A value, or a sum of values: a coefficient, or a float in units of 2^-1074.
struct exact {
  big value;
  bool undefined = false;  ///< NaN, or the invalid value.
  bool plus_infinity = false;
  bool minus_infinity = false;

  [[nodiscard]] bool finite() const { return !undefined && !plus_infinity && !minus_infinity; }
  [[nodiscard]] exact absolute() const;
  exact& operator+=(exact const& other);
};

/// `value` as a result of type `of`; nothing if it is invalid or does not fit.
/// A float is value / denominator, rounded once.
std::optional<scalar> expected(exact const& value, type of,
                               big const& denominator = big{1} << 1074);

/// A view, and the memory behind it.
struct placed_column {
  std::shared_ptr<void> values;
  std::shared_ptr<void> validity;
  column_view view;

  operator column_view() const { return view; }
};

class sample_column {
 public:
  explicit sample_column(crossfoot::type of) : type_{of} {}

  /// Any coefficient that the bytes hold, also an invalid one.
  void push(big const& coefficient);
  void push_float(double value);
  /// Makes the last row null. Its bytes stay.
  void hide_last();
  /// Replaces a row with bytes that are not a valid value.
  void spoil(std::size_t row, random_values& random);
  void reorder(std::vector<std::size_t> const& order);

  [[nodiscard]] crossfoot::type type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// Nothing for a null row.
  [[nodiscard]] std::optional<exact> const& operator[](std::size_t row) const { return rows_[row]; }

  [[nodiscard]] scalar bits(std::size_t row) const { return {type_, &bytes_[row * type_.size()]}; }
  [[nodiscard]] bool sign_bit(std::size_t row) const {
    return bytes_[(row + 1) * type_.size() - 1] >= 0x80;
  }

  /// In a property: a copy at any alignment and offset, in the memory of `on` or, if that is
  /// allowed, of the host.
  [[nodiscard]] placed_column place(executor const& on, bool host_too = true) const;

 private:
  crossfoot::type type_;
  std::vector<std::optional<exact>> rows_;
  std::vector<std::uint8_t> bytes_;
};

// For properties.
type any_fixed_type();
type any_type();
/// Often one off a multiple of a vector, a warp or a tile.
std::size_t any_length(int largest_power = 14);

struct column_style {
  bool nulls = true;
  bool specials = true;  ///< NaN and infinities, but no invalid values.
  int max_bits = 127;
};

sample_column any_column(type of, std::size_t rows, column_style const& style = {});

/// Each row, brought to the host.
std::vector<scalar> rows_of(column const& result);

/// Enough memory of `on` for `rows` rows, filled with copies of `pattern`. Nothing if `on` has
/// too little.
std::optional<placed_column> repeated(executor const& on, column_view const& pattern,
                                      std::size_t rows);

}  // namespace crossfoot::test

namespace crossfoot {
/// For GoogleTest and rapidcheck.
std::ostream& operator<<(std::ostream& out, scalar const& value);
}  // namespace crossfoot
