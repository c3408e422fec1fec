// Record batches of a file that has types, such as Parquet, to the batches that a sink takes.
#pragma once

#include "cli/arrow_cells.hpp"
#include "cli/keys.hpp"
#include "cli/ledger.hpp"
#include "cli/order.hpp"
#include "cli/postings.hpp"

namespace crossfoot::cli {

/// Gives the next batch, or null at the end. A batch has at least the columns that were asked for.
using batch_source = std::function<std::shared_ptr<arrow::RecordBatch>()>;

/// What Parquet and Arrow files share: a schema, and the check that its types suit the flags.
class typed_ledger : public ledger {
 public:
  [[nodiscard]] std::string_view unit() const noexcept final { return "row"; }
  [[nodiscard]] header const& layout() const noexcept final { return columns_; }
  [[nodiscard]] bool has_floats() const noexcept final;

 protected:
  /// `columns_of(positions)` starts a pass over just those columns, in that order, for a scout. It
  /// is kept only while one may be needed.
  typed_ledger(arrow::Schema const& schema, reading_options const& reading,
               std::function<batch_source(std::vector<std::size_t> const&)> const& columns_of);

  [[nodiscard]] reading_options const& reading() const noexcept { return reading_; }

 private:
  friend class typed_postings;

  void require(std::size_t column, bool (*suits)(arrow::DataType const&),
               std::string_view rule) const;
  void require_like_amounts(std::size_t column, std::string_view flag) const;

  reading_options reading_;
  arrow::DataTypeVector types_;
  header columns_;
  decimal_mark amount_mark_;
  decimal_mark rate_mark_;
};

/// For one worker, which brings its rows in file order.
class typed_postings {
 public:
  explicit typed_postings(typed_ledger& source);

  /// `column(i)` gives the rows of the file's column i. Sends them, and counts them in `report`.
  /// Returns false if that has a reason to stop.
  bool read(std::function<std::shared_ptr<arrow::Array>(std::size_t)> const& column,
            batch_sink const& sink, part_report& report);

 private:
  struct side {
    std::size_t column;
    amount_reader reader;
    arrow_cells text;
  };

  cell_column cells_of(std::size_t column, arrow_cells const& text,
                       part_report const& report) const;
  std::shared_ptr<arrow::ArrayData> read_keys(std::size_t index, arrow::Array const& keys,
                                              part_report& report);
  std::shared_ptr<arrow::ArrayData> read_side(side& one, arrow::Array const& values,
                                              arrow::ArrayDataVector const& keys,
                                              part_report& report);
  std::shared_ptr<arrow::ArrayData> read_rates(std::function<bool(std::size_t)> const& has_amount,
                                               arrow::Array const& rates, part_report& report);

  header const& columns_;
  reading_options const& reading_;
  std::vector<side> sides_;
  std::vector<key_reader> keys_;
  amount_reader rates_;
  order_reader order_{reading_};
  currency_watch currencies_;
  arrow_cells text_;
};

}  // namespace crossfoot::cli
