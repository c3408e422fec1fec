#include "ledger/rules/arithmetic.hpp"

#include "ledger/io/arrow_status.hpp"

#include <crossfoot/number/conversion.hpp>

#include <arrow/array.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_generate.h>
#include <arrow/util/bitmap_ops.h>
#include <arrow/util/decimal.h>

#include <cstring>

namespace crossfoot::ledger {
namespace {

bool is_filled(arrow::ArrayData const& column, std::int64_t row) noexcept {
  return !column.MayHaveNulls() ||
         arrow::bit_util::GetBit(column.buffers[0]->data(), column.offset + row);
}

/// Zero for a null.
template <class Value>
Value value_in(arrow::ArrayData const& column, std::int64_t row) noexcept {
  Value value{};
  std::memcpy(&value, column.buffers[1]->data() + (column.offset + row) * sizeof value,
              sizeof value);
  return is_filled(column, row) ? value : Value{};
}

int scale_of(arrow::ArrayData const& decimals) noexcept {
  return static_cast<arrow::DecimalType const&>(*decimals.type).scale();
}

/// Calls `step` with a zero of the column's type.
template <class Step>
auto with_value_type(arrow::ArrayData const& amounts, Step step) {
  if (amounts.type->id() == arrow::Type::DOUBLE) return step(double{});
  if (amounts.type->id() == arrow::Type::FLOAT) return step(float{});
  return step(int128{});
}

/// `subtract(debit, credit, net)` returns whether it could. The result ends where it could not.
template <class Value, class Subtract>
std::shared_ptr<arrow::ArrayData> subtract_rows(arrow::ArrayData const& debits,
                                                arrow::ArrayData const& credits,
                                                std::shared_ptr<arrow::DataType> type,
                                                std::int64_t rows, Subtract subtract) {
  std::shared_ptr const validity = check(arrow::AllocateEmptyBitmap(rows));
  std::shared_ptr const values = check(arrow::AllocateBuffer(rows * std::int64_t{sizeof(Value)}));
  auto* const nets = values->mutable_data_as<Value>();
  std::uint8_t* const bits = validity->mutable_data();
  std::int64_t row = 0;
  for (; row < rows &&
         subtract(value_in<Value>(debits, row), value_in<Value>(credits, row), nets[row]);
       ++row) {
    arrow::bit_util::SetBitTo(bits, row, is_filled(debits, row) || is_filled(credits, row));
  }
  return arrow::ArrayData::Make(std::move(type), row, {validity, values});
}

std::shared_ptr<arrow::ArrayData> net_decimals(arrow::ArrayData const& debits,
                                               arrow::ArrayData const& credits, std::int64_t rows) {
  int const scale = std::max(scale_of(debits), scale_of(credits));
  constexpr int128 limit = detail::to_int128(detail::power_of_ten(detail::max_digits));
  auto const raiser = [&](arrow::ArrayData const& side) {
    int const places = std::min(scale - scale_of(side), +detail::max_digits);
    int128 const factor = detail::to_int128(detail::power_of_ten(places));
    return [factor, bound = limit / factor](int128& value) {
      bool const fits = -bound < value && value < bound;
      if (fits) value *= factor;
      return fits;
    };
  };
  auto const subtract = [raise_debit = raiser(debits), raise_credit = raiser(credits)](
                            int128 debit, int128 credit, int128& net) {
    return raise_debit(debit) && raise_credit(credit) &&
           !__builtin_sub_overflow(debit, credit, &net) && -limit < net && net < limit;
  };
  return subtract_rows<int128>(debits, credits, arrow::decimal128(detail::max_digits, scale), rows,
                               subtract);
}

template <class Array>
std::shared_ptr<arrow::ArrayData> round_each(Array const& floats, int scale, rounding mode,
                                             block& rows, std::size_t column) {
  detail::format const to{10, scale, detail::max_digits};
  arrow::Decimal128Builder decimals{arrow::decimal128(to.digits, to.scale)};
  check(decimals.Reserve(floats.length()));
  for (std::int64_t row = 0; std::cmp_less(row, rows.size()); ++row) {
    if (floats.IsNull(row)) {
      decimals.UnsafeAppendNull();
      continue;
    }
    auto const [coefficient, failure] = detail::from_shortest(floats.Value(row), to, mode);
    if (failure != errc::none) {
      std::string cause =
          fmt::format("cannot take {}, which {}", floats.Value(row),
                      failure == errc::invalid_value ? "is no amount" : explain(failure, to));
      rows.refuse(row, column, {std::move(cause), advice::none, {}, setting::input_scale});
      break;
    }
    decimals.UnsafeAppend(arrow::Decimal128{static_cast<std::int64_t>(coefficient >> 64),
                                            static_cast<std::uint64_t>(coefficient)});
  }
  return check(decimals.Finish())->data();
}

}  // namespace

std::shared_ptr<arrow::ArrayData> net_amounts(arrow::ArrayData const& debits,
                                              arrow::ArrayData const& credits, block& rows,
                                              std::size_t column) {
  auto const one_sided = [](auto debit, auto credit, auto& net) {
    net = debit - credit;
    return debit == 0 || credit == 0;
  };
  auto const size = static_cast<std::int64_t>(rows.size());
  arrow::Type::type const kind = debits.type->id();
  auto nets = kind == arrow::Type::DOUBLE
                  ? subtract_rows<double>(debits, credits, debits.type, size, one_sided)
              : kind == arrow::Type::FLOAT
                  ? subtract_rows<float>(debits, credits, debits.type, size, one_sided)
                  : net_decimals(debits, credits, size);
  if (nets->length == size) return nets;
  rows.refuse(nets->length, column,
              kind == arrow::Type::DECIMAL128
                  ? finding{"the debit minus the credit needs more than 38 digits; correct them"}
                  : finding{"the row has a debit too, and the difference of two binary floats may "
                            "round",
                            advice::give_input_scale});
  return nets;
}

std::shared_ptr<arrow::ArrayData> negated(arrow::ArrayData const& amounts) {
  return with_value_type(amounts, [&]<class Value>(Value zero) {
    return subtract_rows<Value>(amounts, amounts, amounts.type, amounts.length,
                                [zero](Value amount, Value, Value& result) {
                                  if constexpr (std::is_floating_point_v<Value>) {
                                    result = zero - amount;
                                  } else {
                                    // Only bytes that are no decimal128 wrap, and a total refuses
                                    // those.
                                    __builtin_sub_overflow(zero, amount, &result);
                                  }
                                  return true;
                                });
  });
}

signs signs_of(arrow::ArrayData const& amounts) {
  return with_value_type(amounts, [&]<class Value>(Value zero) {
    signs found;
    for (std::int64_t row = 0; row < amounts.length; ++row) {
      auto const value = value_in<Value>(amounts, row);
      found += {(value < zero), (value > zero)};
    }
    return found;
  });
}

std::shared_ptr<arrow::ArrayData> without_rows(arrow::ArrayData const& values,
                                               std::span<std::uint8_t const> marks,
                                               std::uint8_t mark) {
  std::shared_ptr const validity = check(arrow::AllocateEmptyBitmap(values.offset + values.length));
  std::uint8_t* const bits = validity->mutable_data();
  arrow::internal::GenerateBitsUnrolled(
      bits, values.offset, values.length,
      [next = marks.data(), mark]() mutable { return *next++ != mark; });
  if (values.buffers[0] != nullptr) {
    arrow::internal::BitmapAnd(bits, values.offset, values.buffers[0]->data(), values.offset,
                               values.length, values.offset, bits);
  }
  auto masked = values.Copy();
  masked->buffers[0] = validity;
  masked->null_count = arrow::kUnknownNullCount;
  return masked;
}

arrow::ArrayDataVector split_sides(arrow::ArrayData const& amounts,
                                   arrow::ArrayData const* debits) {
  // `net_amounts` has found that each debit and each credit fits at this scale.
  int const places = debits == nullptr ? 0 : scale_of(amounts) - scale_of(*debits);
  int128 const factor =
      detail::to_int128(detail::power_of_ten(std::min(places, +detail::max_digits)));
  arrow::ArrayDataVector sides;
  for (bool const is_debit : {true, false}) {
    std::int64_t row = 0;
    sides.push_back(subtract_rows<int128>(
        amounts, amounts, amounts.type, amounts.length, [&](int128 amount, int128, int128& side) {
          int128 const debit = debits == nullptr ? std::max<int128>(amount, 0)
                                                 : value_in<int128>(*debits, row++) * factor;
          side = is_debit ? debit : amount - debit;
          return true;
        }));
  }
  return sides;
}

std::shared_ptr<arrow::ArrayData> round_floats(arrow::Array const& floats, int scale, rounding mode,
                                               block& rows, std::size_t column) {
  if (floats.type_id() == arrow::Type::FLOAT) {
    return round_each(static_cast<arrow::FloatArray const&>(floats), scale, mode, rows, column);
  }
  return round_each(static_cast<arrow::DoubleArray const&>(floats), scale, mode, rows, column);
}

}  // namespace crossfoot::ledger
