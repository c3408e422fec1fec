#include "cli/decimal_mark.hpp"

#include "cli/text.hpp"

#include <fmt/core.h>

namespace crossfoot::cli {
namespace {

std::string_view name_of(char mark) noexcept { return mark == '.' ? "point" : "comma"; }

}  // namespace

decimal_mark::decimal_mark(std::optional<char> given, bool point_is_usual, scout look)
    : point_is_usual_{point_is_usual} {
  if (given) {
    verdict_ = {*given, fmt::format("--decimal-mark is a {}", name_of(*given))};
  } else {
    look_ = std::move(look);
  }
}

std::optional<decimal_mark::verdict> decimal_mark::decide(std::span<cell_column const> columns,
                                                          std::string_view unit) {
  for (std::size_t row = 0; row < columns.front().cells.size(); ++row) {
    for (cell_column const& column : columns) {
      auto const amount = spelling::of(column.cells[row]);
      if (!amount || amount->fits('.') == amount->fits(',')) continue;
      char const mark = amount->fits('.') ? '.' : ',';
      return verdict{
          mark, fmt::format("{} in {} {} needs a decimal {}", in_quotes(trim(column.cells[row])),
                            unit, column.line_of(row).value_or(0) + 1, name_of(mark))};
    }
  }
  return {};
}

char decimal_mark::get() {
  std::lock_guard const lock{mutex_};
  if (look_) {
    verdict_ = look_();
    look_ = nullptr;
  }
  if (verdict_) return verdict_->mark;
  return point_is_usual_ ? '.' : 0;
}

bool decimal_mark::admits(spelling const& amount) const noexcept {
  if (verdict_) return amount.fits(verdict_->mark);
  return point_is_usual_ && amount.fits('.') && !amount.has(',');
}

std::string decimal_mark::objection(spelling const& amount) const {
  if (!verdict_) {
    return "may have three decimals or a group of thousands, and no other value tells which; give "
           "--decimal-mark '.' or --decimal-mark ','";
  }
  return fmt::format("needs a decimal {}, but {}; write the whole column one way",
                     name_of(amount.fits('.') ? '.' : ','), verdict_->reason);
}

}  // namespace crossfoot::cli
