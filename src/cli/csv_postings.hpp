// Rows of CSV to a record batch.
#pragma once

#include "cli/csv_totals.hpp"
#include "cli/keys.hpp"
#include "cli/ledger.hpp"
#include "cli/order.hpp"
#include "cli/postings.hpp"

namespace crossfoot::cli {

/// Sets `cells` to a column, and borrows them.
[[nodiscard]] cell_column gather_column(csv_rows const& rows, header const& columns,
                                        std::size_t column, std::vector<std::string_view>& cells);

/// For one worker, which brings its rows in file order. Its arguments must outlive it.
class csv_postings {
 public:
  csv_postings(header const& columns, reading_options const& reading, decimal_mark& amount_mark,
               decimal_mark& rate_mark);

  /// Sends the rows, with every cell blank in those that are left out. Returns false if `report`
  /// has a reason to stop.
  bool read(csv_rows const& rows, batch_sink const& sink, part_report& report);

 private:
  /// The column of amounts, debits or credits.
  struct side {
    std::size_t column;
    amount_reader reader;
    std::vector<std::string_view> cells;
  };

  [[nodiscard]] bool has_amount(std::size_t row) const noexcept;
  cell_column gather_kept(csv_rows const& rows, std::size_t column,
                          std::vector<std::string_view>& cells) const;
  std::vector<total_row> set_aside(csv_rows const& rows, total_survey const& found,
                                   part_report& report);
  void set_notes_aside(csv_rows const& rows);
  total_row read_total(csv_rows const& rows, std::size_t row, part_report& report) const;
  std::shared_ptr<arrow::ArrayData> read_money(csv_rows const& rows,
                                               arrow::ArrayDataVector const& keys,
                                               part_report& report);
  void foot(std::vector<total_row> totals, part_footing& footing) const;
  std::shared_ptr<arrow::ArrayData> read_rates(csv_rows const& rows, part_report& report);
  void append_every_column(csv_rows const& rows, arrow::ArrayDataVector& batch);

  header const& columns_;
  reading_options const& reading_;
  decimal_mark& amount_mark_;
  std::vector<side> sides_;
  std::vector<key_reader> keys_;
  amount_reader rates_;
  order_reader order_{reading_};
  currency_watch currencies_;
  std::vector<std::size_t> left_out_;
  std::vector<std::string_view> cells_;
};

}  // namespace crossfoot::cli
