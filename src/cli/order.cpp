#include "cli/order.hpp"

#include "cli/dates.hpp"
#include "cli/failure.hpp"

#include <crossfoot/number/parse.hpp>

namespace crossfoot::cli {
namespace {

/// Makes any exponent, and any count of seconds, a positive number of 19 digits.
constexpr std::int64_t bias = 4'000'000'000'000'000'000;

std::string without_final_zeros(std::string digits) {
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

/// The sign, the place of the first digit that is not zero, and the digits from there. So numbers
/// of any length compare exactly.
std::string number_key(std::string_view text) {
  detail::number_text const number = detail::scan_number(text.data(), text.data() + text.size());
  std::string digits;
  for (std::int64_t index = 0; index < number.digit_count(); ++index) {
    if (!digits.empty() || number.digit(index) != 0) {
      digits += static_cast<char>('0' + number.digit(index));
    }
  }
  if (digits.empty()) return "1";
  std::int64_t const place = std::ssize(digits) - number.fraction_digits + number.exponent;
  std::string size = std::to_string(bias + place) + without_final_zeros(digits);
  if (!number.negative) return '2' + size;
  for (char& digit : size) digit = static_cast<char>('0' + '9' - digit);
  return '0' + size + '~';  // Past every digit, because -1 follows -1.5.
}

std::string time_key(instant const& time) {
  return std::to_string(bias + time.seconds) + without_final_zeros(time.fraction);
}

std::optional<order_kind> kind_of(std::string_view text, date_order order) {
  auto const time = read_instant(text, order);
  if (is_plain_number(text)) return time ? order_kind::number_or_date : order_kind::number;
  if (!time) return {};
  return time->has_zone ? order_kind::zoned_time : order_kind::date;
}

std::string_view name_of(order_kind kind) noexcept {
  if (kind == order_kind::number) return "a number";
  return kind == order_kind::zoned_time ? "a time with a zone" : "a date or time without a zone";
}

/// What a cell that needs a date order shows of it.
struct date_evidence {
  explicit date_evidence(std::string_view text) {
    auto const by_day = read_instant(text, date_order::day_first);
    auto const by_month = read_instant(text, date_order::month_first);
    if (by_day && by_month) {
      could_swap = by_day->seconds != by_month->seconds;
    } else if (by_day || by_month) {
      only = by_day ? date_order::day_first : date_order::month_first;
    }
  }

  std::optional<date_order> only;  ///< The one order in which the cell is a date.
  bool could_swap = false;
};

}  // namespace

std::optional<std::string> order_kinds::admit(order_kind kind, std::string_view text) {
  if (kind_ == kind ||
      (kind == order_kind::number_or_date && kind_ && kind_ != order_kind::zoned_time)) {
    return {};
  }
  if (kind_ && (kind_ != order_kind::number_or_date || kind == order_kind::zoned_time)) {
    return fmt::format("{} is {}, but the earlier {} is {}; write them all one way",
                       in_quotes(text), name_of(kind), in_quotes(example_), name_of(*kind_));
  }
  kind_ = kind;
  example_ = text;
  return {};
}

std::optional<std::string> order_reader::check_date_order(std::string_view text) {
  if (is_order_given()) {
    if (read_instant(text, *order_)) return {};
    return in_quotes(text) + " is no date in the order of --date-order";
  }
  if (has_short_year(text)) {
    return in_quotes(text) +
           " does not show which part is the year; give --date-order dmy, mdy or ymd";
  }
  auto const only = date_evidence{text}.only;
  if (!only || only == order_) return {};
  if (order_) {
    return fmt::format("{} has the {} first, but the earlier {} has not; write them all one way",
                       in_quotes(text), only == date_order::day_first ? "day" : "month",
                       in_quotes(decided_by_));
  }
  order_ = only;
  decided_by_ = text;
  return {};
}

std::optional<std::string> order_reader::check_cell(std::string_view text) {
  if (needs_date_order(text)) {
    if (auto problem = check_date_order(text)) return problem;
  }
  auto const kind = kind_of(text, order_.value_or(date_order::day_first));
  if (kind == order_kind::number && is_order_given()) {
    return in_quotes(text) +
           " is a number, but --date-order asks for dates; write it with separators and a year, "
           "like 31.01.2024, or leave out --date-order to sort numbers";
  }
  if (kind) return kinds_.admit(*kind, text);
  return in_quotes(text) +
         " is no date or plain number, which --order-by needs; write it like 2024-01-31, "
         "31/01/2024 09:30, 31 Jan 2024 or 17";
}

std::shared_ptr<arrow::ArrayData> order_reader::read(
    cell_column const& column, std::function<bool(std::size_t row)> const& has_amount,
    part_report& report) {
  std::vector<std::string_view> cells(column.cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    cells[row] = trim(column.cells[row]);
    std::optional<std::string> problem;
    if (!cells[row].empty()) {
      if (row == 0 || cells[row] != cells[row - 1]) problem = check_cell(cells[row]);
    } else if (has_amount(row)) {
      problem = "the cell is empty, but its row has an amount; fill it in, or leave out --order-by";
    }
    if (!problem) continue;
    report.refuse({column.line_of(row).value_or(0), column.name, *problem});
    return nullptr;
  }
  return to_array(cells);
}

void row_order::end_file(std::string_view file, std::string_view column) {
  auto const cells = std::span{cells_}.subspan(orders_.size());
  std::optional<date_order> order = flag_;
  std::optional<std::string> swappable;
  for (auto const& cell : cells) {
    if (order) break;
    if (!cell || !needs_date_order(*cell)) continue;
    date_evidence const shown{*cell};
    if (shown.only) order = *shown.only;
    if (shown.could_swap && !swappable) swappable = cell;
  }
  if (!order && swappable) {
    fail(
        "{}: column {}: day and month could swap in {}, and no other date shows which comes "
        "first; give --date-order dmy or mdy",
        file, in_quotes(column), in_quotes(*swappable));
  }
  orders_.resize(cells_.size(), order.value_or(date_order::day_first));
  // The reader has compared the cells of this file, so one whose kind is certain stands for all.
  for (auto const& cell : cells) {
    if (!cell) continue;
    order_kind const kind = kind_of(*cell, orders_.back()).value();
    if (auto const problem = kinds_.admit(kind, *cell)) {
      fail("{}: column {}: {}", file, in_quotes(column), *problem);
    }
    if (kind != order_kind::number_or_date) break;
  }
}

std::shared_ptr<arrow::ArrayData> row_order::keys(std::size_t first, std::size_t count) const {
  bool const are_numbers = kinds_.kind() == order_kind::number;
  std::vector<std::string> keys(count);
  for (std::size_t row = first; row < first + count; ++row) {
    if (!cells_[row]) continue;
    std::string const& cell = *cells_[row];
    keys[row - first] =
        are_numbers ? number_key(cell) : time_key(read_instant(cell, orders_[row]).value());
  }
  return to_array(std::vector<std::string_view>{keys.begin(), keys.end()});
}

}  // namespace crossfoot::cli
