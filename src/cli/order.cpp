#include "cli/order.hpp"

#include "cli/sheet.hpp"
#include "cli/text.hpp"

#include <crossfoot/number/parse.hpp>

#include <arrow/util/value_parsing.h>
#include <fmt/core.h>

namespace crossfoot::cli {
namespace {

/// Makes any exponent, and any count of seconds, a positive number of 19 digits.
constexpr std::int64_t bias = 4'000'000'000'000'000'000;

struct order_value {
  std::string key;
  std::string_view kind;  ///< Values of two kinds have no order.
};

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

/// Seconds, and then their fraction: a count of nanoseconds would end in the year 2262.
std::optional<order_value> read_time(std::string text) {
  constexpr std::size_t point = std::string_view{"2024-01-31T09:30:00"}.size();
  std::string fraction;
  if (text.size() > point && text[point] == '.') {
    std::size_t const end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
    fraction = text.substr(point + 1, end - point - 1);
    if (fraction.empty()) return {};
    text.erase(point, end - point);
  }
  std::int64_t seconds = 0;
  bool has_zone = false;
  if (!arrow::internal::ParseTimestampISO8601(text.data(), text.size(), arrow::TimeUnit::SECOND,
                                              &seconds, &has_zone)) {
    return {};
  }
  return order_value{std::to_string(bias + seconds) + without_final_zeros(fraction),
                     has_zone ? "a time with a zone" : "a date or time without a zone"};
}

}  // namespace

std::optional<std::string> order_reader::read_cell(std::string_view text, std::string& key) {
  std::optional<order_value> value = is_plain_number(text)
                                         ? order_value{number_key(text), "a number"}
                                         : read_time(std::string{text});
  if (!value) {
    return in_quotes(text) +
           " is no ISO date or plain number, which --order-by needs; write it like 2024-01-31, "
           "2024-01-31T09:30:00 or 17";
  }
  if (first_kind_.empty()) {
    first_text_ = text;
    first_kind_ = value->kind;
  }
  if (value->kind != first_kind_) {
    return fmt::format("{} is {}, but the column begins with {}, {}; write them all one way",
                       in_quotes(text), value->kind, in_quotes(first_text_), first_kind_);
  }
  key = std::move(value->key);
  return {};
}

std::shared_ptr<arrow::ArrayData> order_reader::read(
    cell_column const& column, std::function<bool(std::size_t row)> const& has_amount,
    part_report& report) {
  std::vector<std::string> keys(column.cells.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    std::string_view const text = trim(column.cells[row]);
    std::optional<std::string> problem;
    if (!text.empty()) {
      problem = read_cell(text, keys[row]);
    } else if (has_amount(row)) {
      problem = "the cell is empty, but its row has an amount; fill it in, or leave out --order-by";
    }
    if (!problem) continue;
    report.refuse({column.line_of(row).value_or(0), column.name, *problem});
    return nullptr;
  }
  return to_array(std::vector<std::string_view>{keys.begin(), keys.end()});
}

}  // namespace crossfoot::cli
