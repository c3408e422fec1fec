#include "ledger/rules/postings.hpp"

#include "ledger/rules/arithmetic.hpp"

#include <crossfoot/number/error.hpp>

#include <charconv>

namespace crossfoot::ledger {
namespace {

std::uint64_t count_filled(arrow::ArrayData const& column) {
  return static_cast<std::uint64_t>(column.length - column.GetNullCount());
}

/// Makes the amounts null in the rows that have been left out since they were read.
void mask_amounts(block& rows) {
  if (!rows.left_out().empty()) rows.amounts = without_rows(*rows.amounts, rows.left_out());
}

bool has_filled_key(block const& rows, arrow::ArrayData const& keys) {
  auto const values = arrow::MakeArray(keys.Copy());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows.is_posting(row) && !text_of(*values, static_cast<std::int64_t>(row)).empty())
      return true;
  }
  return false;
}

}  // namespace

postings_reader::postings_reader(file_context& context)
    : context_{context},
      reading_{context.reading},
      layout_{context.layout},
      money_{context, quantity::amount},
      fills_{layout_.filled_down.begin(), layout_.filled_down.end()},
      derived_{context},
      keys_(layout_.keys.size()),
      rates_{quantity::rate, context.rate_mark, false},
      running_{quantity::running_balance, context.running_mark, true, reading_.input_scale,
               reading_.input_mode},
      currencies_{context} {
  if (context.total_rows != total_row_choice::count) sorter_.emplace(context, money_);
  if (layout_.order) order_.emplace(context.dates.at(*layout_.order));
  // A row that a plain condition leaves out needs no date, number or key in a lookup for the
  // others.
  std::vector<header::filter> wanted = layout_.filters;
  std::ranges::stable_sort(wanted, {}, [&](header::filter const& one) {
    return std::tuple{
        one.column >= layout_.names.size(),
        std::ranges::any_of(one.test.items, [](auto const& item) { return item.last.has_value(); }),
        !one.test.is_negated};
  });
  for (header::filter const& one : wanted) filters_.emplace_back(one, context);
}

bool postings_reader::read(grid const& cells, postings_sink const& sink, part_report& report) {
  block rows{cells, layout_.names.size(), layout_.all_names, report};

  // Tell the postings from the other rows, and foot the file.
  if (layout_.subtotal) leave_out_subtotals(rows);
  money_.gather(rows);
  if (!context_.about.schema && !cells.is_screened()) leave_out_named(rows);
  std::vector<std::size_t> const totals =
      sorter_ ? sorter_->find(rows) : std::vector<std::size_t>{};
  rows.refuse_errors(context_.columns_checked);
  for (fill_down& column : fills_) column.fill(rows, totals);
  money_.gather_signs(rows);
  if (sorter_) sorter_->take(rows);
  rows.amounts = money_.read(rows);
  if (sorter_) sorter_->report(rows);
  if (reading_.every_column && !context_.about.schema) leave_out_notes(rows);

  postings batch = convert(rows, false);
  if (sorter_) sorter_->finish(rows);
  send(std::move(batch), sink, rows);
  return rows.is_whole() && !report.first_fault;
}

void postings_reader::read_held(grid const& cells, held_as kind, postings_sink const& sink,
                                part_report& report) {
  block rows{cells, layout_.names.size(), layout_.all_names, report};
  money_.gather(rows);
  money_.gather_signs(rows);
  rows.amounts = money_.read(rows);
  postings batch = convert(rows, kind != held_as::posting);
  batch.are_openings = kind == held_as::opening;
  send(std::move(batch), sink, rows);
}

/// A subtotal that `total` wrote gives the number of its keys, and has the next key blank.
void postings_reader::leave_out_subtotals(block& rows) {
  std::vector<std::string_view> marks;
  rows.rows.gather(*layout_.subtotal, marks);
  std::map<std::size_t, std::vector<std::string_view>> keys;
  for (std::size_t row = 0; row < marks.size(); ++row) {
    std::size_t count = 0;
    auto const parsed = std::from_chars(marks[row].begin(), marks[row].end(), count);
    if (parsed.ptr != marks[row].end() || count == 0 || count >= layout_.amount) continue;
    if (!keys.contains(count)) rows.rows.gather(count, keys[count]);
    if (!keys[count][row].empty()) continue;
    rows.leave_out(row);
    ++rows.report.counts.subtotals;
  }
}

/// A row whose amount is text, such as a repeated header, is no error if a condition excludes it by
/// name.
void postings_reader::leave_out_named(block& rows) {
  for (row_filter& one : filters_) {
    for (std::size_t const row : one.excluded_by_name(rows)) {
      if (layout_.is_filled_down(one.column()) || !money_.has_bad_amount(row)) continue;
      money_.clear(row);
      rows.leave_out(row);
      ++rows.report.counts.filtered;
    }
  }
}

/// Leaves out blank rows, and notes, which a spreadsheet saves with the empty cells that follow.
void postings_reader::leave_out_notes(block& rows) {
  std::vector<std::size_t> notes;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows.is_posting(row)) notes.push_back(row);
  }
  std::vector<std::string_view> cells;
  bool const may_have_notes = layout_.names.size() >= 3 && !layout_.is_money(0);
  for (std::size_t column = may_have_notes ? 1 : 0; !notes.empty() && column < layout_.names.size();
       ++column) {
    rows.rows.file().gather(column, cells);
    std::erase_if(notes, [&](std::size_t row) { return !trim(cells[row]).empty(); });
  }
  for (std::size_t const row : notes) rows.leave_out(row);
}

void postings_reader::filter(block& rows) {
  if (filters_.empty()) return;
  std::uint64_t const before = count_filled(*rows.amounts);
  for (row_filter& one : filters_) {
    derived_.provide(rows, one.column());
    one.apply(rows);
  }
  mask_amounts(rows);
  rows.report.counts.filtered += before - count_filled(*rows.amounts);
}

/// A balance row needs no sign and no date.
postings postings_reader::convert(block& rows, bool is_balance) {
  filter(rows);
  money_.check_signs(rows, is_balance);
  derived_.provide_rest(rows);

  postings batch;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    std::size_t const column = layout_.keys[index];
    batch.keys.push_back(keys_[index].read(rows, column));
    if (!filled_keys_.contains(column) && has_filled_key(rows, *batch.keys.back())) {
      filled_keys_.insert(column);
      rows.report.counts.filled_keys.insert(column);
    }
  }
  currencies_.note(rows, batch.keys, money_);
  if (layout_.rate) batch.rates = read_rates(rows);
  if (order_) batch.order = order_->read(rows, *layout_.order, is_balance);
  if (layout_.running) batch.running = read_running(rows);
  if (reading_.every_column) batch.cells = read_every_column(rows);
  return batch;
}

void postings_reader::send(postings batch, postings_sink const& sink, block& rows) {
  if (context_.total_rows == total_row_choice::skip) mask_amounts(rows);
  auto const size = static_cast<std::int64_t>(rows.size());
  batch.amounts = rows.is_whole() ? rows.amounts : rows.amounts->Slice(0, size);
  if (!rows.is_whole()) {
    for (auto* const columns : {&batch.keys, &batch.cells}) {
      for (auto& column : *columns) column = column->Slice(0, size);
    }
    for (auto* const column : {&batch.rates, &batch.order, &batch.running}) {
      if (*column) *column = (*column)->Slice(0, size);
    }
  }
  if (reading_.with_sides) batch.sides = split_sides(*batch.amounts, money_.debits());
  if (reading_.is_negated) batch.amounts = negated(*batch.amounts);
  batch.left_out = rows.left_out();
  batch.part = rows.report.part;
  for (std::size_t row = 0; reading_.with_lines && row < rows.size(); ++row) {
    batch.lines.push_back(rows.rows.line_of(row, layout_.amount));
  }
  rows.report.counts.postings += count_filled(*batch.amounts);
  try {
    sink(batch);
  } catch (error const& cause) {
    if (!cause.index()) throw;
    // Only a product is refused by its row.
    rows.refuse(*cause.index(), {},
                {cause.what(),
                 cause.code() == errc::inexact ? advice::choose_rounding : advice::round_lines});
  }
}

/// The rate of a row without an amount is not read. Floats are not rounded, but under `input_scale`
/// they count as they print.
std::shared_ptr<arrow::ArrayData> postings_reader::read_rates(block& rows) {
  auto const values = rows.rows.values(*layout_.rate);
  bool const as_text = values == nullptr || holds_text(*values->type()) ||
                       values->type_id() == arrow::Type::DECIMAL256 ||
                       (arrow::is_floating(values->type_id()) && reading_.input_scale);
  if (as_text) column_.gather(rows, *layout_.rate);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows.is_posting(row)) {
      if (as_text) column_.cells[row] = {};
    } else if (as_text ? is_no_amount(column_.cells[row])
                       : values->IsNull(static_cast<std::int64_t>(row))) {
      rows.refuse(row, *layout_.rate,
                  {"the cell is empty, but its row has an amount; fill it in, with 1 to take the "
                   "amount as it is"});
    }
  }
  return as_text ? rates_.read(column_) : values->data();
}

/// Text in a row without an amount is a heading or a note.
std::shared_ptr<arrow::ArrayData> postings_reader::read_running(block& rows) {
  std::vector<std::string_view>& cells = column_.gather(rows, *layout_.running).cells;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows.is_posting(row) && !is_amount(cells[row])) cells[row] = {};
  }
  if (sorter_ && !sorter_->stated().empty()) {
    column_.floor = nullptr;
    for (auto const& [row, cell] : sorter_->stated()) {
      if (row < rows.size() && !rows.is_left_out(row)) cells[row] = cell;
    }
  }
  return running_.read(column_);
}

arrow::ArrayDataVector postings_reader::read_every_column(block& rows) {
  arrow::ArrayDataVector columns;
  for (std::size_t column = 0; column < layout_.names.size(); ++column) {
    auto const values = rows.rows.values(column);
    if (layout_.is_money(column) && (values == nullptr || holds_text(*values->type()))) {
      columns.push_back(money_.plain_cells(column));
    } else {
      columns.push_back(values ? values->data() : to_array(column_.gather(rows, column).cells));
    }
  }
  return columns;
}

}  // namespace crossfoot::ledger
