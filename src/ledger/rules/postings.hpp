// Grids of cells to batches of postings. Every format passes through these rules.
#pragma once

#include "ledger/cells/keys.hpp"
#include "ledger/columns/derived.hpp"
#include "ledger/columns/filter.hpp"
#include "ledger/footing/setting_aside.hpp"
#include "ledger/postings.hpp"
#include "ledger/rules/currencies.hpp"

#include <deque>

namespace crossfoot::ledger {

/// Which of the `held_rows` a grid has.
enum class held_as { posting, lone_opening, opening };

/// For one worker, which brings its rows in file order.
class postings_reader {
 public:
  explicit postings_reader(file_context& context);

  /// Sends the rows before any fault. Returns false if `report` has a reason to stop.
  bool read(grid const& cells, postings_sink const& sink, part_report& report);

  /// The same for rows that were held back, and have been filled down and footed already.
  void read_held(grid const& cells, held_as kind, postings_sink const& sink, part_report& report);

  [[nodiscard]] code_book const& codes() const noexcept { return currencies_.codes(); }
  [[nodiscard]] money_reader const& money() const noexcept { return money_; }

 private:
  void leave_out_subtotals(block& rows);
  void leave_out_named(block& rows);
  void leave_out_notes(block& rows);
  void filter(block& rows);
  [[nodiscard]] postings convert(block& rows, bool is_balance);
  void send(postings batch, postings_sink const& sink, block& rows);
  std::shared_ptr<arrow::ArrayData> read_rates(block& rows);
  std::shared_ptr<arrow::ArrayData> read_running(block& rows);
  arrow::ArrayDataVector read_every_column(block& rows);

  file_context& context_;
  reading_options const& reading_;
  header const& layout_;
  money_reader money_;
  std::optional<row_sorter> sorter_;  ///< Unless total rows count as postings.
  std::vector<fill_down> fills_;
  derived_columns derived_;
  std::deque<row_filter> filters_;
  std::vector<key_reader> keys_;
  std::set<std::size_t> filled_keys_;  ///< That this worker has reported.
  amount_reader rates_;
  amount_reader running_;
  std::optional<order_reader> order_;
  currency_watch currencies_;
  cell_column column_;
};

}  // namespace crossfoot::ledger
