// crossfoot balance
#include "cli/commands.hpp"
#include "cli/failure.hpp"
#include "cli/opening.hpp"
#include "cli/order.hpp"
#include "cli/query.hpp"
#include "cli/render.hpp"
#include "cli/similar_keys.hpp"
#include "cli/statement.hpp"

#include <crossfoot/table/balances.hpp>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

#include <unordered_map>

namespace crossfoot::cli {
namespace {

template <class Step>
void naming(std::string_view file, Step step) {
  try {
    step();
  } catch (error const& cause) {
    fail("{}: {}", file, cause.what());
  }
}

/// All that the files of a run hold.
class ledger_rows {
 public:
  explicit ledger_rows(options const& chosen)
      : chosen_{chosen},
        names_{batch_names(chosen)},
        run_{chosen},
        order_{chosen.reading},
        printed_{chosen.format == output_format::parquet} {
    for (std::string const& file : chosen.files) read(file);
    if (chosen.opening) opening_ = read_opening(chosen, *first_layout_, rows_, run_);
    run_.note_idle_flags();
    for (std::size_t index = 0; index < key_count(); ++index) {
      std::vector<std::string_view> keys;
      for (kept_rows const& batch : rows_) batch.append_keys(index, keys);
      for (kept_rows const& batch : opening_) batch.append_keys(index, keys);
      note_similar_keys(chosen.reading.by[index], keys);
    }
  }

  [[nodiscard]] sheet with_balances(executor const& on) && {
    return std::move(printed_).finish(balances(on));
  }

 private:
  [[nodiscard]] std::size_t key_count() const noexcept { return chosen_.reading.by.size(); }

  /// With one worker, so that the batches come in file order.
  void read(std::string const& file) {
    std::unique_ptr<ledger> const source = run_.open(file);
    header const& layout = source->layout();
    if (!first_layout_) first_layout_ = layout;
    printed_.begin_file(layout, is_csv(*source));
    batch_sink const sink = [&](arrow::ArrayDataVector const& batch) {
      rows_.emplace_back(batch, key_count(), file);
      if (layout.order) order_.add(*arrow::MakeArray(batch[key_count() + 1]));
      printed_.add(std::span{batch}.subspan(names_.size()));
    };
    read_ledger(*source, file, {&sink, 1}, run_.currencies());
    if (layout.order) order_.end_file(file, layout.names[*layout.order]);
  }

  [[nodiscard]] sheet_column balances(executor const& on) const {
    if (rows_.empty()) return {"balance", column_role::amount, {}};
    table::balance_query asked{names_[key_count()], chosen_.reading.by, {}, true};
    if (chosen_.reading.order_by) asked.order_by = names_.back();
    std::optional<table::balances> state;
    std::size_t first = 0;
    for (kept_rows const& batch : rows_) {
      arrow::ArrayDataVector columns = batch.columns();
      if (asked.order_by) columns.push_back(order_.keys(first, batch.size()));
      first += batch.size();
      table::batch const rows = to_batch(std::move(columns), names_);
      if (!state) state.emplace(on, asked, *rows.schema);
      naming(batch.file(), [&] { state->add(*rows.schema, *rows.array); });
    }
    for (kept_rows const& batch : opening_) {
      table::batch const rows = to_batch(batch.columns(), std::span{names_}.first(key_count() + 1));
      naming(batch.file(), [&] { state->add_opening(*rows.schema, *rows.array); });
    }
    return std::move(to_sheet(*from_batch(state->result()), {}).front());
  }

  options const& chosen_;
  std::vector<std::string> names_;
  ledger_run run_;
  std::optional<header> first_layout_;
  std::vector<kept_rows> rows_;
  std::vector<kept_rows> opening_;
  row_order order_;
  statement printed_;
};

/// JSON and Parquet need a name for each field, and a bank statement often has a "balance" of its
/// own.
void number_repeated_names(sheet& columns) {
  std::unordered_map<std::string, int> uses;
  for (sheet_column const& column : columns) ++uses[column.name];
  for (std::size_t index = 0; index + 1 < columns.size(); ++index) {
    if (uses[columns[index].name] > 1) columns[index].name += fmt::format(" #{}", index + 1);
  }
}

}  // namespace

outcome run_balance(options const& chosen) {
  executor const on = choose_executor(chosen, thread_count(chosen));
  sheet columns = ledger_rows{chosen}.with_balances(on);
  if (chosen.format == output_format::json || chosen.format == output_format::parquet) {
    number_repeated_names(columns);
  }
  return {render(columns, chosen.format)};
}

}  // namespace crossfoot::cli
