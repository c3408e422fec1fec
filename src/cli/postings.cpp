#include "cli/postings.hpp"

#include "cli/arrow_cells.hpp"
#include "cli/arrow_status.hpp"

#include <arrow/array.h>
#include <arrow/util/bit_util.h>

#include <algorithm>
#include <cstring>

namespace crossfoot::cli {
namespace {

/// `subtract(debit, credit, net)` returns whether it could.
template <class Value, class Subtract>
std::shared_ptr<arrow::ArrayData> subtract_rows(arrow::ArrayData const& debits,
                                                arrow::ArrayData const& credits,
                                                std::shared_ptr<arrow::DataType> type,
                                                Subtract subtract, std::int64_t& bad_row) {
  auto const is_filled = [](arrow::ArrayData const& side, std::int64_t row) {
    return !side.MayHaveNulls() ||
           arrow::bit_util::GetBit(side.buffers[0]->data(), side.offset + row);
  };
  auto const value_of = [&](arrow::ArrayData const& side, std::int64_t row) {
    Value value{};
    std::memcpy(&value, side.buffers[1]->data() + (side.offset + row) * sizeof value, sizeof value);
    return is_filled(side, row) ? value : Value{};
  };
  std::shared_ptr const validity = check(arrow::AllocateEmptyBitmap(debits.length));
  std::shared_ptr const values =
      check(arrow::AllocateBuffer(debits.length * std::int64_t{sizeof(Value)}));
  auto* const nets = values->mutable_data_as<Value>();
  std::uint8_t* const bits = validity->mutable_data();
  for (bad_row = 0; bad_row < debits.length; ++bad_row) {
    std::int64_t const row = bad_row;
    if (!subtract(value_of(debits, row), value_of(credits, row), nets[row])) return nullptr;
    arrow::bit_util::SetBitTo(bits, row, is_filled(debits, row) || is_filled(credits, row));
  }
  return arrow::ArrayData::Make(std::move(type), debits.length, {validity, values});
}

std::shared_ptr<arrow::ArrayData> net_decimals(arrow::ArrayData const& debits,
                                               arrow::ArrayData const& credits,
                                               std::int64_t& bad_row) {
  auto const scale_of = [](arrow::ArrayData const& side) {
    return static_cast<arrow::DecimalType const&>(*side.type).scale();
  };
  int const scale = std::max(scale_of(debits), scale_of(credits));
  int128 const limit = detail::to_int128(detail::power_of_ten(detail::max_digits));
  auto const raiser = [&](arrow::ArrayData const& side) {
    int const places = std::min(scale - scale_of(side), +detail::max_digits);
    int128 const factor = detail::to_int128(detail::power_of_ten(places));
    return [factor, bound = limit / factor](int128& value) {
      bool const fits = -bound < value && value < bound;
      if (fits) value *= factor;
      return fits;
    };
  };
  auto const subtract = [limit, raise_debit = raiser(debits), raise_credit = raiser(credits)](
                            int128 debit, int128 credit, int128& net) {
    return raise_debit(debit) && raise_credit(credit) &&
           !__builtin_sub_overflow(debit, credit, &net) && -limit < net && net < limit;
  };
  return subtract_rows<int128>(debits, credits, arrow::decimal128(detail::max_digits, scale),
                               subtract, bad_row);
}

}  // namespace

std::shared_ptr<arrow::ArrayData> net_amounts(std::shared_ptr<arrow::ArrayData> const& debits,
                                              std::shared_ptr<arrow::ArrayData> const& credits,
                                              cell_column const& credit_cells,
                                              part_report& report) {
  if (debits == nullptr || credits == nullptr) return nullptr;
  auto const one_sided = [](auto debit, auto credit, auto& net) {
    net = debit - credit;
    return debit == 0 || credit == 0;
  };
  std::int64_t row = 0;
  arrow::Type::type const kind = debits->type->id();
  auto nets = kind == arrow::Type::DOUBLE
                  ? subtract_rows<double>(*debits, *credits, debits->type, one_sided, row)
              : kind == arrow::Type::FLOAT
                  ? subtract_rows<float>(*debits, *credits, debits->type, one_sided, row)
                  : net_decimals(*debits, *credits, row);
  if (nets != nullptr) return nets;
  report.refuse({credit_cells.line_of(row).value_or(0), credit_cells.name,
                 kind == arrow::Type::DECIMAL128
                     ? "the debit minus the credit needs more than 38 digits; correct them"
                     : "the row has a debit too, and the difference of two binary floats may "
                       "round; give --input-scale"});
  return nullptr;
}

void currency_watch::note(arrow::ArrayDataVector const& batch, amount_reader const& amounts,
                          cell_column const& column, part_report& report) {
  if (amounts.currencies().empty()) return;
  std::vector<arrow_cells> keys(key_count_);
  for (std::size_t index = 0; index < key_count_; ++index) {
    if (batch[index] == nullptr) return;
    keys[index].gather(*arrow::MakeArray(batch[index]));
  }
  std::string total;
  for (auto const& [row, mark] : amounts.currencies()) {
    total.clear();
    for (arrow_cells const& key : keys) (total += key.cells[row]) += '\0';
    if (!seen_.insert(total += mark).second) continue;
    total.resize(total.size() - mark.size());
    report.currencies.push_back({column.line_of(row).value_or(0), column.name,
                                 std::string{column.cells[row]}, total, std::string{mark}});
  }
}

}  // namespace crossfoot::cli
