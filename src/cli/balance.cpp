#include "cli/balance.hpp"

#include "cli/failure.hpp"
#include "cli/ledger.hpp"
#include "cli/query.hpp"
#include "cli/render.hpp"
#include "cli/running.hpp"
#include "cli/text.hpp"

#include <crossfoot/table/balances.hpp>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <unordered_map>

namespace crossfoot::cli {
namespace {

/// Leads from a key as CSV output spells it, such as `'=x`, back to the key of the ledger.
class key_spellings {
 public:
  void note(std::string const& key) {
    auto const [entry, is_new] = keys_.try_emplace(inert_text(key), key);
    if (!is_new && entry->second != key) entry->second.reset();
  }

  [[nodiscard]] std::string key_of(std::string const& spelling) const {
    auto const entry = keys_.find(spelling);
    if (entry == keys_.end()) return spelling;
    if (entry->second) return *entry->second;
    fail("the key {} stands for two keys of the ledger; give the opening balances as Parquet",
         in_quotes(spelling));
  }

 private:
  std::unordered_map<std::string, std::optional<std::string>> keys_;  ///< Nothing for two keys.
};

/// The rows of a ledger as text, and the state that works out their balances.
class statement {
 public:
  statement(options const& chosen, ledger const& source)
      : on_{choose_executor(chosen, thread_count(chosen))},
        names_{batch_names(chosen.reading)},
        amount_{source.layout().amount},
        skips_blank_rows_{source.unit() == "line"},
        has_opening_{chosen.opening.has_value()},
        spellings_(chosen.reading.by.size()) {
    asked_ = {names_[spellings_.size()], chosen.reading.by, {}, true};
    if (chosen.reading.order_by) asked_.order_by = names_.back();
    for (std::string const& name : source.layout().names) {
      columns_.push_back({name, column_role::text, {}});
    }
    columns_[amount_].role = column_role::amount;
  }

  void add(arrow::ArrayDataVector batch) {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      auto const cells = arrow::MakeArray(batch[names_.size() + index]);
      if (arrow::is_numeric(cells->type_id()) || arrow::is_decimal(cells->type_id())) {
        columns_[index].role = column_role::amount;
      }
      append_cells(*cells, columns_[index].cells);
    }
    keys_to_text(batch, [&](std::size_t index, std::string const& key) {
      if (has_opening_) spellings_[index].note(key);
    });
    table::batch const rows = to_batch(std::move(batch), names_);
    if (!state_) state_.emplace(on_, asked_, *rows.schema);
    state_->add(*rows.schema, *rows.array);
  }

  /// Comes after every `add`, since it needs the keys of the ledger.
  void add_opening(arrow::ArrayDataVector batch, bool is_csv) {
    if (!state_) return;
    keys_to_text(batch, [&](std::size_t index, std::string& key) {
      if (is_csv) key = spellings_[index].key_of(key);
    });
    table::batch const rows =
        to_batch(std::move(batch), std::span{names_}.first(spellings_.size() + 1));
    state_->add_opening(*rows.schema, *rows.array);
  }

  [[nodiscard]] sheet finish() && {
    // Only a checked number may be printed as it is, and the white space around one is not checked.
    for (auto& cell : columns_[amount_].cells) {
      if (cell) cell = std::string{trim(*cell)};
      if (cell && cell->empty()) cell.reset();
    }
    columns_.push_back(state_ ? std::move(to_sheet(state_->result(), {}).front())
                              : sheet_column{"balance", column_role::amount, {}});
    if (skips_blank_rows_) drop_blank_rows();
    return std::move(columns_);
  }

 private:
  /// Keys match as they print, so that the two files may store them in different types.
  template <class Visit>
  void keys_to_text(arrow::ArrayDataVector& batch, Visit visit) const {
    if (!has_opening_) return;
    for (std::size_t index = 0; index < spellings_.size(); ++index) {
      text_cells keys;
      append_cells(*arrow::MakeArray(batch[index]), keys);
      for (auto& key : keys) {
        if (key) visit(index, *key);
      }
      batch[index] = to_array(views_of(keys));
    }
  }

  /// They have no amount, so no other balance depends on them.
  void drop_blank_rows() {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < columns_.back().cells.size(); ++row) {
      auto const is_filled = [row](sheet_column const& column) {
        return column.cells[row] && !trim(*column.cells[row]).empty();
      };
      if (std::none_of(columns_.begin(), columns_.end() - 1, is_filled)) continue;
      for (sheet_column& column : columns_) std::swap(column.cells[kept], column.cells[row]);
      ++kept;
    }
    for (sheet_column& column : columns_) column.cells.resize(kept);
  }

  executor on_;
  std::vector<std::string> names_;
  std::size_t amount_;
  bool skips_blank_rows_;
  bool has_opening_;
  std::vector<key_spellings> spellings_;  ///< For each key column.
  table::balance_query asked_;
  std::optional<table::balances> state_;  ///< Made for the first batch, which brings the types.
  sheet columns_;
};

reading_options opening_options(options const& chosen, header const& columns) {
  reading_options reading;
  reading.file = *chosen.opening;
  reading.amount = chosen.opening_amount.value_or("");
  reading.by = chosen.reading.by;
  reading.total_rows = chosen.reading.total_rows;
  opened_ledger& opened = reading.opens.emplace();
  for (std::size_t const key : columns.keys) opened.by.push_back(columns.names[key]);
  opened.amount = {columns.names[columns.amount]};
  return reading;
}

/// JSON needs a name for each field, and a bank statement often has a "balance" of its own.
void number_repeated_names(sheet& columns) {
  std::unordered_map<std::string, int> uses;
  for (sheet_column const& column : columns) ++uses[column.name];
  for (std::size_t index = 0; index + 1 < columns.size(); ++index) {
    if (uses[columns[index].name] > 1) columns[index].name += fmt::format(" #{}", index + 1);
  }
}

/// With one worker, so that the batches come in file order.
void read_in_order(ledger& source, std::string_view file, batch_sink const& sink) {
  currency_book currencies;
  read_ledger(source, file, {&sink, 1}, currencies);
}

sheet read_statement(options const& chosen) {
  std::unique_ptr<ledger> const source = open_ledger(chosen.reading);
  std::unique_ptr<ledger> const opening =
      chosen.opening ? open_ledger(opening_options(chosen, source->layout())) : nullptr;
  if (opening && opening->has_floats() != source->has_floats()) {
    fail("{}: --opening cannot mix binary floats with decimals; cast the amounts to one type",
         *chosen.opening);
  }
  if (!opening || opening->unit() != "line") note_idle_flags(chosen, *source);

  statement rows{chosen, *source};
  read_in_order(*source, chosen.reading.file, [&](auto const& batch) { rows.add(batch); });
  if (opening) {
    read_in_order(*opening, *chosen.opening,
                  [&](auto const& batch) { rows.add_opening(batch, opening->unit() == "line"); });
  }
  return std::move(rows).finish();
}

}  // namespace

std::string run_balance(options const& chosen) {
  sheet columns = read_statement(chosen);
  if (chosen.format == output_format::csv) return render_csv(columns);
  if (chosen.format == output_format::table) return render_table(columns, {});
  number_repeated_names(columns);
  return render_json(columns);
}

}  // namespace crossfoot::cli
