#include "cli/csv_postings.hpp"

#include "cli/sheet.hpp"

#include <arrow/array/data.h>

#include <algorithm>

namespace crossfoot::cli {
namespace {

cell_column borrow_column(csv_rows const& rows, header const& columns, std::size_t column,
                          std::span<std::string_view const> cells) {
  return {columns.names[column], cells,
          [&rows, column](std::size_t row) { return rows.line_of(row, column); },
          cells.empty() ? nullptr : cells.front().data()};
}

}  // namespace

cell_column gather_column(csv_rows const& rows, header const& columns, std::size_t column,
                          std::vector<std::string_view>& cells) {
  rows.gather(column, cells);
  return borrow_column(rows, columns, column, cells);
}

csv_postings::csv_postings(header const& columns, reading_options const& reading,
                           decimal_mark& amount_mark, decimal_mark& rate_mark)
    : columns_{columns},
      reading_{reading},
      amount_mark_{amount_mark},
      keys_(columns.keys.size()),
      rates_{figure::rate, rate_mark, false},
      currencies_{reading} {
  for (std::size_t const column : columns.money()) {
    sides_.push_back({column, {figure::amount, amount_mark, !columns.credit}, {}});
  }
}

bool csv_postings::read(csv_rows const& rows, batch_sink const& sink, part_report& report) {
  for (side& one : sides_) rows.gather(one.column, one.cells);
  total_survey found;
  if (reading_.total_rows != total_row_choice::count) {
    found = find_total_rows(
        rows, columns_, sides_[0].cells,
        columns_.credit ? std::span{sides_[1].cells} : std::span<std::string_view>{});
  }
  std::vector<total_row> totals = set_aside(rows, found, report);
  if (reading_.every_column) set_notes_aside(rows);

  arrow::ArrayDataVector batch;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    batch.push_back(keys_[index].read(gather_kept(rows, columns_.keys[index], cells_), report));
  }
  batch.push_back(read_money(rows, batch, report));
  if (reading_.total_rows != total_row_choice::count) {
    foot(std::move(totals), report.footing);
    if (batch.back() != nullptr && batch.back()->GetNullCount() < batch.back()->length) {
      report.footing.posting_rows += batch.back()->length - batch.back()->GetNullCount();
      report.footing.doubtful_end.reset();
      if (found.doubtful_end)
        report.footing.doubtful_end = read_total(rows, *found.doubtful_end, report);
    }
  }
  if (columns_.rate) batch.push_back(read_rates(rows, report));
  if (columns_.order) {
    batch.push_back(order_.read(
        gather_kept(rows, *columns_.order, cells_),
        [&](std::size_t row) { return has_amount(row); }, report));
  }
  if (reading_.every_column) append_every_column(rows, batch);
  auto const line_of = [&](std::size_t row) { return rows.line_of(row, columns_.amount); };
  return !report.first_fault && send(batch, sink, report, line_of);
}

bool csv_postings::has_amount(std::size_t row) const noexcept {
  return std::ranges::any_of(sides_,
                             [&](side const& one) { return !trim(one.cells[row]).empty(); });
}

cell_column csv_postings::gather_kept(csv_rows const& rows, std::size_t column,
                                      std::vector<std::string_view>& cells) const {
  cell_column gathered = gather_column(rows, columns_, column, cells);
  for (std::size_t const row : left_out_) cells[row] = {};
  return gathered;
}

/// Blanks the amounts of total rows, and returns the rows that are to be checked.
std::vector<total_row> csv_postings::set_aside(csv_rows const& rows, total_survey const& found,
                                               part_report& report) {
  std::vector<total_row> totals;
  left_out_.clear();
  for (auto const& [row, doubtful_label, is_posting] : found.totals) {
    if (is_posting) {
      totals.push_back(read_total(rows, row, report));
      totals.back().is_posting = true;
      continue;
    }
    if (reading_.total_rows == total_row_choice::check) {
      if (!doubtful_label.empty()) {
        report.refuse({rows.line_of(row, 0),
                       {},
                       in_quotes(trim(doubtful_label)) +
                           " may mark a total row; leave such rows out with --total-rows skip, or "
                           "add them with --total-rows count"});
      }
      totals.push_back(read_total(rows, row, report));
    }
    left_out_.push_back(row);
    for (side& one : sides_) one.cells[row] = {};
  }
  return totals;
}

/// A spreadsheet saves a note with the empty cells that follow it.
void csv_postings::set_notes_aside(csv_rows const& rows) {
  if (rows.columns() < 3 || columns_.is_money(0)) return;
  std::vector<bool> has_more(rows.size());
  for (std::size_t column = 1; column < rows.columns(); ++column) {
    rows.for_each_cell(column, [&](std::size_t row, std::string_view cell) {
      if (!trim(cell).empty()) has_more[row] = true;
    });
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!has_more[row]) left_out_.push_back(row);
  }
}

/// With readers of its own, since a total has no say in the column's scale or currency.
total_row csv_postings::read_total(csv_rows const& rows, std::size_t row,
                                   part_report& report) const {
  total_row total{row, rows.line_of(row, columns_.amount), columns_.names[columns_.amount]};
  for (std::size_t index = 0; index < sides_.size(); ++index) {
    side const& one = sides_[index];
    amount_reader reader{figure::amount, amount_mark_, !columns_.credit};
    part_report apart{0};
    auto const line_of = [&](std::size_t) { return rows.line_of(row, one.column); };
    std::ignore = reader.read({columns_.names[one.column], {&one.cells[row], 1}, line_of}, apart);
    if (apart.first_fault) report.refuse(*apart.first_fault);
    total.shown.add(index, reader.coefficients(), reader.scale());
    total.shows_net = total.shows_net || trim(one.cells[row]).empty();
  }
  return total;
}

std::shared_ptr<arrow::ArrayData> csv_postings::read_money(csv_rows const& rows,
                                                           arrow::ArrayDataVector const& keys,
                                                           part_report& report) {
  std::shared_ptr<arrow::ArrayData> net;
  for (side& one : sides_) {
    cell_column const column = borrow_column(rows, columns_, one.column, one.cells);
    auto const amounts = one.reader.read(column, report);
    currencies_.note(keys, one.reader, column, report);
    net = one.column == columns_.amount ? amounts : net_amounts(net, amounts, column, report);
  }
  return net;
}

/// Stops at a bad cell, so that only a total row before it can be the earlier fault.
void csv_postings::foot(std::vector<total_row> totals, part_footing& footing) const {
  std::size_t added = 0;
  auto const add_until = [&](std::size_t row) {
    for (std::size_t index = 0; index < sides_.size(); ++index) {
      amount_reader const& reader = sides_[index].reader;
      if (reader.coefficients().size() < row) return false;
      footing.postings.add(index, reader.coefficients().subspan(added, row - added),
                           reader.scale());
    }
    added = row;
    return true;
  };
  for (total_row& total : totals) {
    if (!add_until(total.row)) return;
    total.before = footing.postings;
    footing.totals.push_back(std::move(total));
  }
  add_until(sides_[0].cells.size());
}

/// The rate of a row without an amount is not read.
std::shared_ptr<arrow::ArrayData> csv_postings::read_rates(csv_rows const& rows,
                                                           part_report& report) {
  cell_column const rates = gather_column(rows, columns_, *columns_.rate, cells_);
  bool complete = true;
  for (std::size_t row = 0; row < cells_.size(); ++row) {
    if (!has_amount(row)) {
      cells_[row] = {};
    } else if (complete && trim(cells_[row]).empty()) {
      report.refuse({rows.line_of(row, *columns_.rate), rates.name, missing_rate});
      complete = false;
    }
  }
  return rates_.read(rates, report);
}

void csv_postings::append_every_column(csv_rows const& rows, arrow::ArrayDataVector& batch) {
  for (std::size_t column = 0; column < rows.columns(); ++column) {
    auto const money = std::ranges::find(sides_, column, &side::column);
    batch.push_back(money != sides_.end() ? money->reader.plain_cells(money->cells)
                                          : to_array(gather_kept(rows, column, cells_).cells));
  }
}

}  // namespace crossfoot::cli
