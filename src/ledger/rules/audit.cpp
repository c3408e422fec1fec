#include "ledger/rules/audit.hpp"

#include "ledger/cells/text.hpp"
#include "ledger/rules/doubts.hpp"

#include <crossfoot/number/powers.hpp>

namespace crossfoot::ledger {

audit::audit(file_context const& context, std::string file, run_state& run)
    : context_{context},
      about_{context.about},
      file_{std::move(file)},
      run_{run},
      footing_{{.column = context.layout.amount,
                .has_credits = context.layout.credit.has_value(),
                .has_sign = context.layout.sign.has_value(),
                .skips = context.total_rows == total_row_choice::skip,
                .pairs_balances = !context.layout.running}} {}

bool audit::add(part_report report) {
  std::size_t const part = report.part;
  waiting_.emplace(part, std::move(report));
  while (!error_) {
    auto next = waiting_.extract(first_lines_.size());
    if (next.empty()) return true;
    part_report& found = next.mapped();
    check_cells(found, next_line_);
    check_footing(found);
    widths_.append(found.widths, next_line_);
    counts_ += found.counts;
    error_ = found.first_fault;
    first_lines_.push_back(next_line_);
    next_line_ += found.lines;
  }
  return false;
}

void audit::check_cells(part_report& report, line_number first_line) {
  if (report.first_fault) report.first_fault->line += first_line;
  auto const admit_in_order = [&](auto& cells) {
    // Debits and credits are read one after the other.
    std::ranges::stable_sort(cells, {}, [](cited_cell const& cell) { return cell.line; });
    for (auto& cell : cells) {
      cell.line += first_line;
      if (auto found = admit(cell)) report.refuse({cell.line, cell.column, std::move(*found)});
    }
  };
  admit_in_order(report.extremes);
  admit_in_order(report.other_signs);
  admit_in_order(report.currencies);
  admit_in_order(report.orders);
  auto const keep_first = [&](std::optional<cited_cell>& first, std::optional<cited_cell>& cell) {
    if (cell) cell->line += first_line;
    if (cell && (!first || cell->line < first->line)) first = cell;
  };
  keep_first(first_incomparable_, report.first_incomparable);
  keep_first(first_near_miss_, report.first_near_miss);
}

void audit::check_footing(part_report& report) {
  auto const place_row = [&](special_row& row) {
    row.line += next_line_;
    if (row.held) row.held->line = row.line;
    row.decimals = decimals_before(row.line);
  };
  part_footing& part = report.footing;
  std::ranges::for_each(part.rows, place_row);
  if (part.last_posting) place_row(*part.last_posting);
  for (text_grid::row& row : part.released) row.line += next_line_;
  if (auto found = footing_.add(std::move(part))) report.refuse(std::move(*found));
}

precision audit::decimals_before(line_number line) const {
  auto const next = decimals_.lower_bound(line);
  int const shown = next == decimals_.begin() ? 0 : std::prev(next)->second;
  int const compared = std::min(shown, context_.reading.input_scale.value_or(shown));
  bool const is_workbook = about_.format == file_format::workbook;
  return {shown, is_workbook ? std::min(compared, workbook_decimals) : compared};
}

void audit::require_no_error() const {
  if (!error_) return;
  place where{error_->line, about_.unit()};
  if (error_->column) where.column = about_.layout.all_names[*error_->column];
  throw refusal{error_->what, where};
}

held_rows audit::close() {
  error_ =
      widths_.split_amount(std::max(footing_.posting_rows(), counts_.postings + counts_.filtered),
                           about_.layout.names.size());
  if (!error_) error_ = footing_.finish(decimals_before(~line_number{0}));
  require_no_error();
  return footing_.take_held();
}

void audit::add_held(part_report report, bool are_postings) {
  check_cells(report, 0);
  if (are_postings) counts_ += report.counts;
  error_ = report.first_fault;
  require_no_error();
}

summary audit::finish() {
  std::vector<diagnostic> remarks = about_.remarks;
  if (auto const line = widths_.cut_line()) {
    remarks.push_back({level::warning,
                       {"the last row is short and has no line end, so the file may be cut off; "
                        "if it is whole, end the line"},
                       place{*line}});
  }
  if (counts_.has_sides) {
    remarks.push_back(
        {level::note, {"amounts with CR count as negative, and with DR as positive"}});
  }
  if (counts_.subtotals != 0 && !context_.reading.opens) {
    remarks.push_back({level::note,
                       {fmt::format("the rows that the column \"subtotal\" marks are left out: {}",
                                    counts_.subtotals)}});
  }
  if (counts_.short_balances != 0) {
    remarks.push_back(
        {level::note,
         {fmt::format("the balance rows that end before the amounts are left out unchecked: {}",
                      counts_.short_balances)}});
  }
  std::ranges::move(
      footing_.remarks(about_.unit(), counts_.filtered != 0, counts_.sparse_postings != 0),
      std::back_inserter(remarks));
  if (auto const& cell = first_incomparable_) {
    remarks.push_back(
        {level::warning,
         {fmt::format("{} cannot be compared with the ends of a range, so it counts as outside "
                      "it; postings like this: {}",
                      cell->text.empty() ? "an empty cell" : in_quotes(cell->text),
                      counts_.incomparable),
          cell->text.empty() ? advice::fill_or_exclude : advice::exclude_first},
         place{cell->line, about_.unit(), about_.layout.all_names[cell->column]}});
  }
  if (auto const& cell = first_near_miss_) {
    remarks.push_back(
        {level::note,
         {in_quotes(trim(cell->text)) + " differs from a value of the condition only in letter "
                                        "case, spacing or a final period, and does not match it"},
         place{cell->line, about_.unit(), about_.layout.all_names[cell->column]}});
  }
  std::ranges::move(doubts_about(context_, counts_), std::back_inserter(remarks));
  if (first_lines_.empty()) first_lines_.push_back(0);
  return {std::move(remarks),
          counts_.postings,
          counts_.filtered,
          std::move(first_lines_),
          footing_.balances().is_newest_first(),
          footing_.balances().has_lone_opening(),
          footing_.balances().has_paired_opening(),
          footing_.balances().has_summary(),
          counts_.blocks,
          counts_.plain_blocks,
          next_line_,
          counts_.bulk_lines,
          finest_[static_cast<std::size_t>(quantity::amount)].size.decimals,
          {}};
}

std::optional<finding> audit::admit(order_sighting const& value) { return run_.order.admit(value); }

std::optional<finding> audit::admit(cited_cell const& other_sign) {
  if (!plus_sign_) plus_sign_ = other_sign;
  if (fold(plus_sign_->text) == fold(other_sign.text)) return {};
  return finding{fmt::format("{} is no minus, and nor is {} in {} {}", in_quotes(other_sign.text),
                             in_quotes(plus_sign_->text), about_.unit(), plus_sign_->line + 1),
                 advice::give_plus};
}

std::optional<finding> audit::admit(currency_sighting const& amount) {
  auto const earlier = run_.currencies.admit(
      amount.total, {amount.mark, fmt::format("{} in {} {} of {}", in_quotes(amount.text),
                                              about_.unit(), amount.line + 1, file_)});
  if (!earlier) return {};
  if (amount.text == amount.mark) {
    return finding{fmt::format("the amount is in {}, but {} goes into the same total", amount.mark,
                               earlier->where),
                   advice::group_currencies_apart};
  }
  return finding{fmt::format("{} is in {}, but {} goes into the same total and is in {}",
                             in_quotes(amount.text), amount.mark, earlier->where, earlier->mark),
                 advice::group_currencies_apart};
}

std::optional<finding> audit::admit(extreme_number const& number) {
  extreme_number& widest = widest_[static_cast<std::size_t>(number.kind)];
  extreme_number& finest = finest_[static_cast<std::size_t>(number.kind)];
  if (number.size.whole_digits > widest.size.whole_digits) widest = number;
  if (number.size.decimals > finest.size.decimals) finest = number;
  if (number.kind == quantity::amount) decimals_[number.line] = finest.size.decimals;
  int const digits = widest.size.whole_digits + finest.size.decimals;
  if (digits <= detail::max_digits) return {};
  auto const show = [&](extreme_number const& shown) {
    if (shown.line == number.line) return in_quotes(shown.text);
    return fmt::format("{} in {} {}", in_quotes(shown.text), about_.unit(), shown.line + 1);
  };
  return finding{
      fmt::format("{} needs {} digits with the {} decimals of {}, but an amount may have {}; total "
                  "such rows apart",
                  show(widest), digits, finest.size.decimals, show(finest), detail::max_digits),
      number.kind == quantity::amount ? advice::round_input : advice::none};
}

}  // namespace crossfoot::ledger
