#include "cli/amounts.hpp"

#include "cli/sheet.hpp"
#include "cli/text.hpp"
#include "cli/usual_amount.hpp"

#include <crossfoot/number/print.hpp>

#include <arrow/array/data.h>
#include <fmt/core.h>

#include <algorithm>

namespace crossfoot::cli {
namespace {

using detail::max_digits;
using detail::number_text;

constexpr int max_decimals = detail::max_scale(10);

std::int64_t decimals_of(number_text const& number) noexcept {
  return number.fraction_digits - number.exponent;
}

std::int64_t whole_digits_of(number_text const& number) noexcept {
  std::int64_t zeros = 0;
  while (zeros < number.digit_count() && number.digit(zeros) == 0) ++zeros;
  if (zeros == number.digit_count()) return extent::of_zero;
  return number.integer_digits + number.exponent - zeros;
}

void refuse(cell_column const& column, std::size_t row, std::string const& problem,
            part_report& report) {
  report.refuse(
      {column.line_of(row).value_or(0), column.name, in_quotes(column.cells[row]) + ' ' + problem});
}

}  // namespace

/// Extends `reach_` to a number, and brings the rows before it to the new scale.
bool amount_reader::make_room(cell_column const& column, std::size_t row, number_text const& number,
                              part_report& report) {
  std::int64_t const whole_digits = whole_digits_of(number);
  std::int64_t const decimals = std::max<std::int64_t>(decimals_of(number), 0);
  if (whole_digits <= reach_.whole_digits && decimals <= reach_.decimals) return true;
  if (decimals > max_decimals || whole_digits + decimals > max_digits) {
    refuse(column, row,
           fmt::format("has more than {}, the most that an amount may have; correct or round it",
                       decimals > max_decimals ? fmt::format("{} decimals", max_decimals)
                                               : fmt::format("{} digits", max_digits)),
           report);
    return false;
  }
  extent const size{static_cast<int>(whole_digits), static_cast<int>(decimals)};
  report.landmarks.push_back(
      {column.line_of(row).value_or(0), column.name, std::string{column.cells[row]}, size, kind_});
  int const more_decimals = size.decimals - reach_.decimals;
  extent const reach{std::max(reach_.whole_digits, size.whole_digits),
                     std::max(reach_.decimals, size.decimals)};
  if (reach.whole_digits + reach.decimals > max_digits) return false;
  reach_ = reach;
  if (more_decimals > 0) {
    // Past 38 more decimals, the test above lets only zeros through.
    int128 const factor =
        detail::to_int128(detail::power_of_ten(std::min(more_decimals, max_digits)));
    for (int128& earlier : std::span{coefficients_}.first(row)) earlier *= factor;
  }
  return true;
}

/// Leaves the cell in `plain_`, or returns what is wrong with it.
std::optional<std::string> amount_reader::respell(cell_column const& column, std::size_t row,
                                                  part_report& report) {
  std::string_view const cell = column.cells[row];
  auto const amount = spelling::of(cell);
  if (!amount) {
    if (!is_utf8(cell)) return std::string{"is not UTF-8; "} + column.encoding_advice;
    if (trim(cell) == column.name) return "repeats the header; remove it, or give each file apart";
    return "is not an amount; write it like -1234.50, (1,234.50) or 1.2E-9, or leave it empty";
  }
  if (!amount->fits('.') && !amount->fits(',')) {
    return "has a separator out of place; digits group in threes, before the decimal mark";
  }
  if (amount->has('.') || amount->has(',')) {
    if (mark_ == 0) mark_ = column_mark_.get();
    if (!column_mark_.admits(*amount)) return column_mark_.objection(*amount);
  }
  if (amount->has_side() && !takes_sides_) {
    return "has CR or DR, which only a column of --amount may have; remove it";
  }
  report.has_sides = report.has_sides || amount->has_side();
  if (!amount->currency().empty()) currencies_.push_back({row, amount->currency()});
  amount->write_plain(mark_, plain_);
  return {};
}

bool amount_reader::read_cell(cell_column const& column, std::size_t row, part_report& report) {
  std::string_view const text = trim(column.cells[row]);
  if (text.empty()) {
    coefficients_[row] = 0;
    nulls_.add(row);
    return true;
  }
  char const* const last = text.data() + text.size();
  number_text number = detail::scan_number(text.data(), last);
  if (number.end != last || (number.fraction != nullptr && mark_ != '.')) {
    if (auto const problem = respell(column, row, report)) {
      refuse(column, row, *problem, report);
      return false;
    }
    number = detail::scan_number(plain_.data(), plain_.data() + plain_.size());
  }
  bool const surely_fits = decimals_of(number) <= reach_.decimals &&
                           number.integer_digits + number.exponent <= reach_.whole_digits;
  if (!surely_fits && !make_room(column, row, number, report)) return false;
  coefficients_[row] =
      detail::round_text(number, {10, reach_.decimals, max_digits}, rounding::exact).coefficient;
  return true;
}

/// Reads blank cells and usual amounts from `row` on, and returns the first row with anything else.
std::size_t amount_reader::read_usual(cell_column const& column, std::size_t row) noexcept {
  if (column.floor == nullptr) return row;
  usual_amount const usual{reach_.whole_digits, reach_.decimals, mark_};
  int128* const coefficients = coefficients_.data();
  char const* const floor = column.floor;
  for (std::span const cells = column.cells; row < cells.size(); ++row) {
    std::string_view const cell = cells[row];
    std::int64_t coefficient = 0;
    if (cell.empty()) {
      nulls_.add(row);
    } else if (static_cast<std::size_t>(cell.data() - floor) < usual_amount::window ||
               !usual.read(cell, coefficient)) {
      break;
    }
    coefficients[row] = coefficient;
  }
  return row;
}

std::shared_ptr<arrow::ArrayData> amount_reader::read(cell_column const& column,
                                                      part_report& report) {
  std::size_t const rows = column.cells.size();
  if (coefficients_.size() < rows) coefficients_.resize(rows);
  nulls_.reset(rows);
  currencies_.clear();
  for (rows_read_ = 0; (rows_read_ = read_usual(column, rows_read_)) < rows; ++rows_read_) {
    if (!read_cell(column, rows_read_, report)) return nullptr;
  }
  return arrow::ArrayData::Make(
      arrow::decimal128(max_digits, reach_.decimals), static_cast<std::int64_t>(rows),
      {nulls_.validity(), arrow::Buffer::Wrap(coefficients_)}, nulls_.count());
}

std::shared_ptr<arrow::ArrayData> amount_reader::plain_cells(
    std::span<std::string_view const> cells) {
  text_cells texts(cells.size());
  for (std::size_t row = 0; row < rows_read_; ++row) {
    auto const amount = spelling::of(cells[row]);
    if (!amount) continue;
    amount->write_plain(mark_, plain_);
    number_text const number = detail::scan_number(plain_.data(), plain_.data() + plain_.size());
    detail::format const own{10, static_cast<int>(std::max<std::int64_t>(decimals_of(number), 0)),
                             max_digits};
    texts[row] = detail::print(
        detail::to_wide(detail::round_text(number, own, rounding::exact).coefficient), own);
  }
  return to_array(views_of(texts));
}

}  // namespace crossfoot::cli
