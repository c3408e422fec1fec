#include "cli/audit.hpp"

#include "cli/text.hpp"

#include <crossfoot/number/powers.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace crossfoot::cli {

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
  auto const admit_in_order = [&](auto& amounts) {
    // Debits and credits are read one after the other.
    std::ranges::stable_sort(amounts, {}, [](auto const& amount) { return amount.line; });
    for (auto& amount : amounts) {
      amount.line += next_line_;
      if (auto found = admit(amount)) report.refuse(std::move(*found));
    }
  };
  admit_in_order(report.landmarks);
  admit_in_order(report.currencies);
  for (total_row& row : report.footing.totals) row.line += next_line_;
  if (report.footing.doubtful_end) report.footing.doubtful_end->line += next_line_;
  if (auto found = footing_.add(report.footing, finest_[0].size.decimals))
    report.refuse(std::move(*found));
  has_sides_ = has_sides_ || report.has_sides;
  if (report.first_fault) fail_at(*report.first_fault);
}

void audit::fail_at(fault const& found) {
  error_ = fmt::format("{} {}{}: {}", unit_, found.line + 1,
                       found.column ? ", column " + in_quotes(*found.column) : "", found.problem);
}

std::vector<std::string> audit::finish() {
  if (auto const found = footing_.finish(finest_[0].size.decimals)) fail_at(*found);
  std::vector<std::string> remarks;
  if (has_sides_)
    remarks.emplace_back("amounts with CR count as negative, and with DR as positive");
  if (auto remark = footing_.remark()) remarks.push_back(std::move(*remark));
  return remarks;
}

std::optional<fault> audit::admit(currency_sighting const& amount) {
  auto const earlier = currencies_.admit(
      amount.total, {amount.mark, fmt::format("{} in {} {} of {}", in_quotes(amount.text), unit_,
                                              amount.line + 1, file_)});
  if (!earlier) return {};
  return fault{amount.line, amount.column,
               fmt::format("{} is in {}, but {} goes into the same total and is in {}; keep the "
                           "currencies apart with --by",
                           in_quotes(amount.text), amount.mark, earlier->where, earlier->mark)};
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
