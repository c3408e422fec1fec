#include "ledger/footing/setting_aside.hpp"

namespace crossfoot::ledger {
namespace {

std::string digits_of(std::string_view amount) {
  std::string digits{amount};
  std::erase_if(digits, [](char byte) { return byte < '0' || byte > '9'; });
  return digits;
}

}  // namespace

row_sorter::row_sorter(file_context& context, money_reader& money)
    : context_{context},
      skips_{context.total_rows == total_row_choice::skip},
      money_{money},
      footed_{context.reading.input_scale ? finer_.emplace(context, quantity::footed_amount)
                                          : money} {}

/// A check of the running balance needs its rows in order, so nothing is held back from it.
bool row_sorter::holds(row_kind kind) const noexcept {
  if (context_.layout.running || kind == row_kind::total || kind == row_kind::sparse) return false;
  return kind != row_kind::suspect || skips_;
}

std::vector<std::size_t> row_sorter::find(block& rows) {
  if (rows.rows.file().is_screened()) {
    found_ = {};
    return {};
  }
  if (finer_) finer_->gather(rows);
  found_ = survey_rows(rows.rows.file(), context_.layout, context_.sample.usual_cells,
                       [&](std::size_t row) { return money_.has_amount(row); });
  std::vector<std::size_t> totals;
  for (found_row const& one : found_.rows) {
    if (one.kind != row_kind::total) continue;
    totals.push_back(one.row);
    if (skips_) rows.leave_out(one.row);  // Even if it holds a spreadsheet's error.
  }
  return totals;
}

void row_sorter::hold(block& rows, std::span<special_row> special) const {
  if (std::ranges::none_of(special, [&](auto const& one) { return holds(one.kind); })) return;
  std::vector<std::string_view> cells;
  for (std::size_t column = 0; column < context_.layout.names.size(); ++column) {
    rows.rows.gather(column, cells);
    for (special_row& one : special) {
      if (!holds(one.kind)) continue;
      if (!one.held) one.held = {one.line, {}, {}};
      one.held->cells.emplace_back(cells[one.row]);
      one.held->numbers.push_back(rows.rows.is_number(one.row, column));
    }
  }
}

/// Such a row is no step of the balance, unless it has an amount and another balance beside it.
void row_sorter::state_balance(block& rows, std::size_t row) {
  if (running_.empty()) rows.rows.gather(*context_.layout.running, running_);
  std::string_view const stated = trim(running_[row]);
  // Beside debits and credits, the two differ in sign.
  auto const same_digits = [&](std::string_view cell) {
    return digits_of(cell) == digits_of(stated);
  };
  if (!stated.empty() && !money_.any_cell(row, same_digits)) return;
  if (stated.empty() && !context_.layout.sign) stated_.emplace_back(row, money_.cell(row));
  money_.clear(row);
  footed_.clear(row);
}

void row_sorter::take(block& rows) {
  if (finer_) finer_->gather_signs(rows);
  special_.clear();
  stated_.clear();
  running_.clear();
  last_.reset();
  if (found_.last_posting && *found_.last_posting < rows.size()) {
    last_ = footed_.show(rows, *found_.last_posting, row_kind::suspect, true);
  }
  for (auto const& [row, kind, doubtful_label] : found_.rows) {
    if (!doubtful_label.empty() && !skips_) {
      rows.refuse(row, {},
                  {in_quotes(trim(doubtful_label)) + " may mark a total row",
                   advice::skip_or_count_totals});
    }
    if (row >= rows.size()) break;
    special_.push_back(footed_.show(
        rows, row, kind, kind == row_kind::sparse || (skips_ && kind != row_kind::suspect)));
    if (kind == row_kind::total || holds(kind)) {
      rows.leave_out(row);
    } else if (kind == row_kind::opening || kind == row_kind::closing) {
      state_balance(rows, row);
    }
  }
  hold(rows, special_);
}

void row_sorter::report(block& rows) {
  if (finer_) static_cast<void>(finer_->read(rows));
  footed_.foot(std::move(special_), rows);
  part_footing& footing = rows.report.footing;
  if (!found_.has_amounts) return;
  footing.has_amounts = true;
  if (footing.last_posting && footing.last_posting->held) {
    footing.released.push_back(std::move(*footing.last_posting->held));
  }
  footing.last_posting = last_;
  footing.is_last_doubtful = found_.is_last_doubtful;
}

void row_sorter::finish(block& rows) {
  rows.report.counts.sparse_postings += std::ranges::count_if(
      found_.sparse_rows,
      [&](std::size_t row) { return row < rows.size() && rows.is_posting(row); });
  if (!last_ || !holds(row_kind::suspect) || last_->row >= rows.size() ||
      !rows.is_posting(last_->row)) {
    return;
  }
  hold(rows, {&*rows.report.footing.last_posting, 1});
  rows.leave_out(last_->row);
}

}  // namespace crossfoot::ledger
