#include "cli/report.hpp"

#include "cli/text.hpp"

#include <crossfoot/number/powers.hpp>

#include <fmt/core.h>

namespace crossfoot::cli {

void part_report::refuse(fault found) {
  if (!first_fault || found.line < first_fault->line) first_fault = std::move(found);
}

void audit::add(part_report report) {
  std::size_t const part = report.part;
  waiting_.emplace(part, std::move(report));
  while (!error_) {
    auto next = waiting_.extract(next_part_);
    if (next.empty()) return;
    check(next.mapped());
    next_line_ += next.mapped().lines;
    ++next_part_;
  }
}

void audit::check(part_report& report) {
  if (report.first_fault) report.first_fault->line += next_line_;
  for (landmark& amount : report.landmarks) {
    amount.line += next_line_;
    if (auto found = admit(amount)) report.refuse(std::move(*found));
  }
  if (!report.first_fault) return;
  auto const& [line, column, problem] = *report.first_fault;
  error_ = fmt::format("{} {}{}: {}", unit_, line + 1,
                       column ? ", column " + in_quotes(*column) : "", problem);
}

std::optional<fault> audit::admit(landmark const& amount) {
  landmark& widest = widest_[static_cast<std::size_t>(amount.kind)];
  landmark& finest = finest_[static_cast<std::size_t>(amount.kind)];
  if (amount.size.whole_digits > widest.size.whole_digits) widest = amount;
  if (amount.size.decimals > finest.size.decimals) finest = amount;
  int const digits = widest.size.whole_digits + finest.size.decimals;
  if (digits <= detail::max_digits) return {};
  auto const show = [&](landmark const& shown) {
    if (shown.line == amount.line) return in_quotes(shown.text);
    return fmt::format("{} in {} {}", in_quotes(shown.text), unit_, shown.line + 1);
  };
  return fault{
      amount.line, amount.column,
      fmt::format("{} needs {} digits with the {} decimals of {}, but an amount may have "
                  "{}; total such rows apart",
                  show(widest), digits, finest.size.decimals, show(finest), detail::max_digits)};
}

}  // namespace crossfoot::cli
