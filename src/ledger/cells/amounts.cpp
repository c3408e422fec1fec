#include "ledger/cells/amounts.hpp"

#include "ledger/cells/arrow_cells.hpp"
#include "ledger/cells/text.hpp"
#include "ledger/cells/usual_amount.hpp"

#include <crossfoot/number/error.hpp>
#include <crossfoot/number/print.hpp>

#include <arrow/array/data.h>

#include <deque>

namespace crossfoot::ledger {
namespace {

using detail::max_digits;
using detail::number_text;

constexpr int max_decimals = detail::max_scale(10);

std::int64_t decimals_of(number_text const& number) noexcept {
  return std::max<std::int64_t>(number.fraction_digits - number.exponent, 0);
}

std::int64_t whole_digits_of(number_text const& number) noexcept {
  std::int64_t zeros = 0;
  while (zeros < number.digit_count() && number.digit(zeros) == 0) ++zeros;
  if (zeros == number.digit_count()) return extent::of_zero;
  return number.integer_digits + number.exponent - zeros;
}

/// Throws if no column could hold the number.
extent extent_of(number_text const& number, std::string_view cell) {
  std::int64_t const whole_digits = whole_digits_of(number);
  std::int64_t const decimals = decimals_of(number);
  if (decimals > max_decimals || whole_digits + decimals > max_digits) {
    bool const is_fine = decimals > max_decimals;
    fail("{} has more than {} {}, the most that an amount may have; correct or round it",
         in_quotes(cell), is_fine ? max_decimals : max_digits, is_fine ? "decimals" : "digits");
  }
  return {static_cast<int>(whole_digits), static_cast<int>(decimals)};
}

}  // namespace

/// The number in a cell that is not blank. Throws if it holds none.
number_text amount_reader::scan(cell_column const& column, std::size_t row) {
  std::string_view const cell = column.cells[row];
  std::string_view const text = trim(cell);
  char const* const last = text.data() + text.size();
  number_text const number = detail::scan_number(text.data(), last);
  spelled_.reset();
  if (number.end == last && (number.fraction == nullptr || mark_ == '.' || column.is_number(row))) {
    return number;
  }
  spelled_ = spelling::of(cell);
  if (!spelled_) {
    if (!is_utf8(cell)) throw refusal{column.bad_encoding(in_quotes(cell))};
    if (text == column.name()) {
      fail(advice::exclude_row, "{} repeats the header; remove it, or give each file apart",
           in_quotes(cell));
    }
    bool const is_heading = text.size() > 4 && text.find_first_of("0123456789") == text.npos;
    fail(is_heading ? advice::exclude_row : advice::none,
         "{} is not an amount; write it like -1234.50, (1,234.50) or 1.2E-9, or leave it empty",
         in_quotes(cell));
  }
  if (!spelled_->fits('.') && !spelled_->fits(',')) {
    fail("{} has a separator out of place; digits group in threes, before the decimal mark",
         in_quotes(cell));
  }
  if (spelled_->has('.') || spelled_->has(',')) mark_ = column_mark_.of(*spelled_, cell);
  if (spelled_->has_side() && !takes_sides_) {
    fail("{} has CR or DR, which only a column of signed amounts may have; remove it",
         in_quotes(cell));
  }
  spelled_->write_plain(mark_, plain_);
  return detail::scan_number(plain_.data(), plain_.data() + plain_.size());
}

number_text amount_reader::scan_rounded(cell_column const& column, std::size_t row) {
  number_text const number = scan(column, row);
  if (!most_decimals_ || decimals_of(number) <= *most_decimals_) return number;
  detail::format const to{10, *most_decimals_, max_digits};
  auto const [coefficient, failure] = detail::round_text(number, to, mode_);
  if (failure != errc::none) {
    fail(setting::input_scale, advice::none, "cannot take {}, which {}",
         in_quotes(trim(column.cells[row])), explain(failure, to));
  }
  plain_ = detail::print(detail::to_wide(coefficient), to);
  return detail::scan_number(plain_.data(), plain_.data() + plain_.size());
}

/// Extends `reach_` to a number, and brings the rows before it to the new scale. Returns false if
/// the column would need more than 38 digits.
bool amount_reader::make_room(cell_column const& column, std::size_t row,
                              number_text const& number) {
  extent const size = extent_of(number, column.cells[row]);
  if (size.whole_digits <= reach_.whole_digits && size.decimals <= reach_.decimals) return true;
  column.owner().report.extremes.push_back({column.cite(row), size, kind_});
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

bool amount_reader::read_cell(cell_column const& column, std::size_t row) {
  if (is_no_amount(column.cells[row])) {
    coefficients_[row] = 0;
    nulls_.add(row);
    return true;
  }
  number_text const number = scan_rounded(column, row);
  bool const surely_fits = decimals_of(number) <= reach_.decimals &&
                           number.integer_digits + number.exponent <= reach_.whole_digits;
  if (!surely_fits && !make_room(column, row, number)) return false;
  coefficients_[row] =
      detail::round_text(number, {10, reach_.decimals, max_digits}, rounding::exact).coefficient;
  if (spelled_ && spelled_->has_side()) column.owner().report.counts.has_sides = true;
  if (spelled_ && !spelled_->currency().empty()) currencies_.push_back({row, spelled_->currency()});
  return true;
}

/// Reads blank cells and usual amounts from `row` on, and returns the first row with anything else.
std::size_t amount_reader::read_usual(cell_column const& column, std::size_t row,
                                      std::size_t end) noexcept {
  if (column.floor == nullptr || most_decimals_.value_or(0) < 0) return row;
  usual_amount const usual{reach_.whole_digits, reach_.decimals, mark_};
  int128* const coefficients = coefficients_.data();
  char const* const floor = column.floor;
  for (std::string_view const* const cells = column.cells.data(); row < end; ++row) {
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

std::shared_ptr<arrow::ArrayData> amount_reader::read(cell_column const& column) {
  std::size_t const rows = column.owner().size();
  if (coefficients_.size() < rows) coefficients_.resize(rows);
  nulls_.reset(rows);
  currencies_.clear();
  try {
    for (rows_read_ = 0; (rows_read_ = read_usual(column, rows_read_, rows)) < rows; ++rows_read_) {
      if (!read_cell(column, rows_read_)) break;
    }
  } catch (refusal const& bad) {
    column.owner().refuse(rows_read_, column.index(), bad.found.what);
  }
  column.owner().stop_at(rows_read_);
  return arrow::ArrayData::Make(
      arrow::decimal128(max_digits, reach_.decimals), static_cast<std::int64_t>(rows_read_),
      {nulls_.validity(), arrow::Buffer::Wrap(coefficients_)}, nulls_.count());
}

amount_form amount_reader::known_form() const {
  int const digits = std::clamp(reach_.whole_digits + reach_.decimals, 0, amount_form::most_digits);
  return {detail::power_of_ten(digits)[0], reach_.decimals, mark_,
          mark_ != 0 && column_mark_.is_certain()};
}

std::pair<int128, int> amount_reader::read_alone(cell_column const& column, std::size_t row) {
  number_text const number = scan_rounded(column, row);
  int const scale = extent_of(number, column.cells[row]).decimals;
  return {detail::round_text(number, {10, scale, max_digits}, rounding::exact).coefficient, scale};
}

std::string amount_reader::plain_cell(cell_column const& column, std::size_t row) {
  auto const [coefficient, scale] = read_alone(column, row);
  return detail::print(detail::to_wide(coefficient), {10, scale, max_digits});
}

std::shared_ptr<arrow::ArrayData> amount_reader::plain_cells(cell_column const& column) {
  usual_amount const usual{reach_.whole_digits, reach_.decimals, '.'};
  std::vector<std::string_view> texts(rows_read_);
  std::deque<std::string> printed;
  for (std::size_t row = 0; row < rows_read_; ++row) {
    std::string_view const cell = column.cells[row];
    if (column.owner().is_left_out(row) || is_no_amount(cell)) continue;
    // Most cells are plain as they stand.
    if (std::int64_t value = 0;
        mark_ != ',' && column.floor != nullptr && most_decimals_.value_or(0) >= 0 &&
        static_cast<std::size_t>(cell.data() - column.floor) >= usual_amount::window &&
        usual.read(cell, value) && cell[cell.starts_with('-') ? 1 : 0] != '0') {
      texts[row] = cell;
      continue;
    }
    texts[row] = printed.emplace_back(plain_cell(column, row));
  }
  return to_array(texts);
}

}  // namespace crossfoot::ledger
