#include "table/amount_column.hpp"

#include "algorithm/types.hpp"

namespace crossfoot::detail {
namespace {

type common_type(ArrowSchema const& field) {
  arrow_type const stored = arrow_type::of(field);
  if (field.dictionary == nullptr) {
    if (stored.kind == arrow_kind::floating) {
      return stored.size == 4 ? type::float32() : type::float64();
    }
    if (stored.kind == arrow_kind::integer || stored.kind == arrow_kind::decimal) {
      return type::decimal128(stored.scale);
    }
  }
  throw_bad_type(field, "an amount is a plain integer, float, or decimal of up to 128 bits");
}

template <class Stored>
uint128 largest_magnitude(arrow_column const& column) noexcept {
  char const* const values = column.buffer(1) + column.offset * sizeof(Stored);
  bitmap const validity = column.validity();
  if constexpr (sizeof(Stored) == 16) {
    // Comparing 128 bits takes three times as long.
    std::int64_t least = 0;
    std::int64_t most = 0;
    std::int64_t beyond = 0;
    for (std::size_t row = 0; !validity.has_nulls() && row < column.rows; ++row) {
      auto const value = unaligned<std::int64_t>(values, 2 * row);
      beyond |= unaligned<std::int64_t>(values, 2 * row + 1) ^ value >> 63;
      least = lesser(least, value);
      most = greater(most, value);
    }
    if (beyond == 0 && !validity.has_nulls()) return greater<int128>(-int128{least}, most);
  }
  Stored low = 0;
  Stored high = 0;
  for (std::size_t row = 0; row < column.rows; ++row) {
    Stored const value = validity[row] ? unaligned<Stored>(values, row) : Stored{0};
    low = lesser(low, value);
    high = greater(high, value);
  }
  return greater(-static_cast<uint128>(int128{low}), static_cast<uint128>(int128{high}));
}

uint128 factor_between(type from, type to) {
  // Past 38 places, `admit` has let only zeros through.
  int const places = lesser(to.scale() - from.scale(), +max_digits);
  return static_cast<uint128>(to_int128(power_of_ten(places)));
}

/// Unsigned, because the bytes of a null row may hold anything.
template <class Stored>
void scale_rows(arrow_column const& column, uint128 factor, int128* scaled) noexcept {
  char const* const values = column.buffer(1) + column.offset * sizeof(Stored);
  for (std::size_t row = 0, rows = column.rows; row < rows; ++row) {
    auto const value = static_cast<uint128>(int128{unaligned<Stored>(values, row)});
    scaled[row] = static_cast<int128>(factor == 1 ? value : value * factor);
  }
}

}  // namespace

amount_column::amount_column(ArrowSchema const& field)
    : name_{field.name == nullptr ? "" : field.name}, type_{common_type(field)} {}

void amount_column::admit(crossfoot::type added, uint128 largest) {
  if (added.id() != type_.id()) {
    throw_bad_argument(table_operation, "the column \"" + name_ + "\" holds both " +
                                            to_string(type_) + " and " + to_string(added) +
                                            "; cast them to one type");
  }
  if (is_float(type_)) return;
  auto const raised = crossfoot::type::decimal128(greater(type_.scale(), added.scale()));
  auto const at_raised_scale = [&](uint128 size, int scale) {
    truncated<2> value{to_wide(static_cast<int128>(size))};
    value.scale_up(10, raised.scale() - scale);
    if (!value.overflowed && !(format_of(raised).limit() < value.whole)) {
      return static_cast<uint128>(to_int128(value.whole));
    }
    throw error{errc::overflow,
                std::string{table_operation} + ": the column \"" + name_ +
                    "\" has an amount of size " +
                    print(resize<3>(to_wide(static_cast<int128>(size))), {10, scale, max_digits}) +
                    ", which needs more than 38 digits at the column's largest scale, " +
                    std::to_string(raised.scale()) + "; total such rows apart"};
  };
  largest_ =
      greater(at_raised_scale(largest_, type_.scale()), at_raised_scale(largest, added.scale()));
  type_ = raised;
}

column_view amount_column::convert(arrow_column const& column) {
  crossfoot::type const added = common_type(*column.field);
  uint128 largest = 0;
  if (!is_float(added)) {
    with_integer(column.type,
                 [&]<class Stored>(Stored) { largest = largest_magnitude<Stored>(column); });
  }
  admit(added, largest);

  // The converted rows begin within the first byte of their validity bits, and so must a view.
  std::size_t const lead = column.offset % 8;
  std::uint8_t const* validity = column.validity().bytes;
  if (added == type_ && column.type.size == type_.size()) {
    return {column.buffer(1), column.rows, type_, validity, column.offset};
  }
  if (validity != nullptr) validity += column.offset / 8;
  if (converted_.size() < lead + column.rows) converted_.resize(lead + column.rows);
  uint128 const factor = factor_between(added, type_);
  with_integer(column.type, [&]<class Stored>(Stored) {
    scale_rows<Stored>(column, factor, converted_.data() + lead);
  });
  return {converted_.data(), column.rows, type_, validity, lead};
}

void amount_column::catch_up(std::span<int128> rows, crossfoot::type had) const {
  if (had == type_) return;
  uint128 const factor = factor_between(had, type_);
  for (int128& row : rows) row = static_cast<int128>(static_cast<uint128>(row) * factor);
}

void amount_column::merge(amount_column const& other) { admit(other.type_, other.largest_); }

}  // namespace crossfoot::detail
