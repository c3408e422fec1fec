// A ledger in Parquet: its parts are row groups.
#include "cli/amounts.hpp"
#include "cli/arrow_status.hpp"
#include "cli/header.hpp"
#include "cli/keys.hpp"
#include "cli/ledger.hpp"
#include "cli/order.hpp"
#include "cli/sheet.hpp"
#include "cli/text.hpp"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <atomic>

namespace crossfoot::cli {
namespace {

constexpr std::int64_t batch_rows = 1 << 16;

bool is_text(arrow::DataType const& type) noexcept {
  return arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id());
}

arrow::DataType const& value_type(arrow::DataType const& type) noexcept {
  if (type.id() != arrow::Type::DICTIONARY) return type;
  return *static_cast<arrow::DictionaryType const&>(type).value_type();
}

bool is_float(arrow::DataType const& type) noexcept {
  return type.id() == arrow::Type::FLOAT || type.id() == arrow::Type::DOUBLE;
}

bool is_exact(arrow::DataType const& type) noexcept {
  return arrow::is_integer(type.id()) || is_text(value_type(type)) ||
         (arrow::is_decimal(type.id()) && type.id() != arrow::Type::DECIMAL256);
}

bool holds_amounts(arrow::DataType const& type) noexcept {
  return is_exact(type) || is_float(type);
}

bool holds_keys(arrow::DataType const& type) noexcept {
  return is_exact(type) || type.id() == arrow::Type::DATE32 || type.id() == arrow::Type::DATE64 ||
         type.id() == arrow::Type::TIMESTAMP;
}

template <class Array>
void gather_as(arrow::Array const& text, std::vector<std::string_view>& cells) {
  auto const& typed = static_cast<Array const&>(text);
  cells.clear();
  for (std::int64_t row = 0; row < typed.length(); ++row) {
    cells.push_back(typed.IsNull(row) ? std::string_view{} : typed.GetView(row));
  }
}

/// Sets `cells` to an array of text, or of a dictionary of text.
void gather(arrow::Array const& text, std::vector<std::string_view>& cells) {
  if (arrow::is_binary_like(text.type_id())) return gather_as<arrow::BinaryArray>(text, cells);
  if (arrow::is_large_binary_like(text.type_id())) {
    return gather_as<arrow::LargeBinaryArray>(text, cells);
  }
  if (is_text(*text.type())) return gather_as<arrow::BinaryViewArray>(text, cells);
  auto const& encoded = static_cast<arrow::DictionaryArray const&>(text);
  std::vector<std::string_view> entries;
  gather(*encoded.dictionary(), entries);
  cells.clear();
  for (std::int64_t row = 0; row < text.length(); ++row) {
    cells.push_back(text.IsNull(row) ? std::string_view{} : entries.at(encoded.GetValueIndex(row)));
  }
}

class parquet_ledger final : public ledger {
 public:
  parquet_ledger(std::shared_ptr<arrow::io::RandomAccessFile> source,
                 reading_options const& reading)
      : file_{std::move(source)},
        metadata_{parquet::ReadMetaData(file_)},
        schema_{read_schema()},
        columns_{schema_->field_names(), reading},
        every_column_{reading.every_column} {
    require(columns_.amount, holds_amounts,
            "amounts are decimals of up to 38 digits, integers, floats or text");
    if (columns_.rate) require_rates(*columns_.rate);
    for (std::size_t const key : columns_.keys) {
      require(key, holds_keys, "keys are text, integers, decimals, dates or timestamps");
      if (is_text(*type_of(key))) properties_.set_read_dictionary(leaf_of(key), true);
    }
    properties_.set_batch_size(batch_rows);
    properties_.set_pre_buffer(false);
  }

  [[nodiscard]] std::string_view unit() const noexcept override { return "row"; }
  [[nodiscard]] bool has_floats() const noexcept override {
    return is_float(*type_of(columns_.amount));
  }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader() override;
  [[nodiscard]] header const& layout() const noexcept override { return columns_; }
  [[nodiscard]] bool every_column() const noexcept { return every_column_; }

  /// Any thread may call.
  [[nodiscard]] std::optional<int> take_row_group() {
    int const group = next_group_++;
    return group < metadata_->num_row_groups() ? std::optional{group} : std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open() const {
    parquet::ReaderProperties reading;
    reading.enable_buffered_stream();  // Else a whole column of a row group is read at once.
    reading.set_buffer_size(1 << 18);
    reading.set_page_checksum_verification(true);
    return check(parquet::arrow::FileReader::Make(
        arrow::default_memory_pool(), parquet::ParquetFileReader::Open(file_, reading, metadata_),
        properties_));
  }

  /// Parquet numbers the leaves of nested columns. The columns that are read are leaves themselves.
  [[nodiscard]] int leaf_of(std::size_t column) const {
    auto const& schema = *metadata_->schema();
    return schema.ColumnIndex(*schema.group_node()->field(static_cast<int>(column)));
  }

 private:
  [[nodiscard]] std::shared_ptr<arrow::Schema> read_schema() const {
    std::shared_ptr<arrow::Schema> schema;
    check(open()->GetSchema(&schema));
    return schema;
  }

  [[nodiscard]] std::shared_ptr<arrow::DataType> type_of(std::size_t column) const {
    return schema_->field(static_cast<int>(column))->type();
  }

  void require(std::size_t column, bool (*suits)(arrow::DataType const&),
               std::string_view rule) const {
    if (suits(*type_of(column))) return;
    fail("the column {} has the type {}, but {}; cast it to one of these",
         in_quotes(columns_.names[column]), type_of(column)->ToString(), rule);
  }

  void require_rates(std::size_t column) const {
    require(column, holds_amounts,
            "rates are decimals of up to 38 digits, integers, floats or text");
    if (is_float(*type_of(column)) == has_floats()) return;
    fail(
        "--times cannot multiply {}, of the type {}, by {}, of the type {}; cast them so that both "
        "are binary floats or neither is",
        in_quotes(columns_.names[columns_.amount]), type_of(columns_.amount)->ToString(),
        in_quotes(columns_.names[column]), type_of(column)->ToString());
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  parquet::ArrowReaderProperties properties_;
  std::shared_ptr<arrow::Schema> schema_;
  header columns_;
  bool every_column_;
  std::atomic<int> next_group_ = 0;
};

class parquet_reader final : public part_reader {
 public:
  explicit parquet_reader(parquet_ledger& source)
      : source_{source}, file_{source.open()}, keys_(source.layout().keys.size()) {
    header const& columns = source.layout();
    for (std::size_t const key : columns.keys) key_positions_.push_back(position_of(key));
    amount_position_ = position_of(columns.amount);
    if (columns.rate) rate_position_ = position_of(*columns.rate);
    if (columns.order) order_position_ = position_of(*columns.order);
  }

  bool read_part(batch_sink const& sink, std::optional<part_report>& report) override {
    auto const group = source_.take_row_group();
    if (!group) return false;
    report.emplace(static_cast<std::size_t>(*group));
    auto const batches =
        check(source_.every_column() ? file_->GetRecordBatchReader(std::vector{*group})
                                     : file_->GetRecordBatchReader({*group}, leaves_));
    while (auto const rows = check(batches->Next())) {
      arrow::ArrayDataVector batch;
      for (std::size_t index = 0; index < keys_.size(); ++index) {
        batch.push_back(read_keys(index, *rows->column(key_positions_[index]), *report));
      }
      auto const amounts = rows->column(amount_position_);
      batch.push_back(read_amounts(*amounts, *report));
      if (rate_position_)
        batch.push_back(read_rates(*amounts, *rows->column(*rate_position_), *report));
      if (order_position_) {
        batch.push_back(read_order(*amounts, *rows->column(*order_position_), *report));
      }
      if (source_.every_column()) std::ranges::copy(rows->column_data(), std::back_inserter(batch));
      auto const line_of = [&](std::size_t row) { return report->lines + row; };
      if (report->first_fault || !send(batch, sink, *report, line_of)) return false;
      report->lines += static_cast<line_number>(rows->num_rows());
    }
    return true;
  }

 private:
  /// Where a column comes in the batches. It is read once, however many flags name it.
  int position_of(std::size_t column) {
    if (source_.every_column()) return static_cast<int>(column);
    int const leaf = source_.leaf_of(column);
    auto const position = std::ranges::find(leaves_, leaf) - leaves_.begin();
    if (position == std::ssize(leaves_)) leaves_.push_back(leaf);
    return static_cast<int>(position);
  }

  cell_column cells_of(std::size_t column, arrow::Array const& text, part_report const& report) {
    gather(text, cells_);
    return {source_.layout().names[column], cells_,
            [first = report.lines](std::size_t row) { return first + row; }};
  }

  std::shared_ptr<arrow::ArrayData> read_amounts(arrow::Array const& amounts, part_report& report) {
    if (!is_text(value_type(*amounts.type()))) return amounts.data();
    return amounts_.read(cells_of(source_.layout().amount, amounts, report), report);
  }

  /// Which rows are neither null nor blank.
  std::vector<bool> filled_rows(arrow::Array const& numbers) {
    bool const has_cells = is_text(value_type(*numbers.type()));
    if (has_cells) gather(numbers, cells_);
    std::vector<bool> filled(static_cast<std::size_t>(numbers.length()));
    for (std::size_t row = 0; row < filled.size(); ++row) {
      filled[row] =
          has_cells ? !trim(cells_[row]).empty() : numbers.IsValid(static_cast<std::int64_t>(row));
    }
    return filled;
  }

  /// The rate of a row without an amount is not read.
  std::shared_ptr<arrow::ArrayData> read_rates(arrow::Array const& amounts,
                                               arrow::Array const& rates, part_report& report) {
    std::size_t const column = *source_.layout().rate;
    std::vector<bool> const has_amount = filled_rows(amounts);
    std::vector<bool> const has_rate = filled_rows(rates);
    for (std::size_t row = 0; row < has_amount.size(); ++row) {
      if (!has_amount[row] || has_rate[row]) continue;
      report.refuse({report.lines + row, source_.layout().names[column], missing_rate});
      break;
    }
    if (!is_text(value_type(*rates.type()))) return rates.data();
    cell_column const cells = cells_of(column, rates, report);
    for (std::size_t row = 0; row < has_amount.size(); ++row) {
      if (!has_amount[row]) cells_[row] = {};
    }
    return rates_.read(cells, report);
  }

  /// Values of any type are read as they print.
  std::shared_ptr<arrow::ArrayData> read_order(arrow::Array const& amounts,
                                               arrow::Array const& order, part_report& report) {
    std::vector<bool> const has_amount = filled_rows(amounts);
    text_cells printed;
    append_cells(order, printed);
    cells_ = views_of(printed);
    cell_column const cells{source_.layout().names[*source_.layout().order], cells_,
                            [first = report.lines](std::size_t row) { return first + row; }};
    return order_.read(
        cells, [&](std::size_t row) { return has_amount[row]; }, report);
  }

  /// Of a dictionary, only the entries are trimmed and composed.
  std::shared_ptr<arrow::ArrayData> read_keys(std::size_t index, arrow::Array const& keys,
                                              part_report& report) {
    std::size_t const column = source_.layout().keys[index];
    if (is_text(*keys.type())) return keys_[index].read(cells_of(column, keys, report), report);
    if (keys.type_id() != arrow::Type::DICTIONARY) return keys.data();

    auto const& encoded = static_cast<arrow::DictionaryArray const&>(keys);
    cell_column entries = cells_of(column, *encoded.dictionary(), report);
    entries.line_of = [&](std::size_t entry) -> std::optional<line_number> {
      for (std::int64_t row = 0; row < keys.length(); ++row) {
        if (keys.IsValid(row) && std::cmp_equal(encoded.GetValueIndex(row), entry)) {
          return report.lines + static_cast<line_number>(row);
        }
      }
      return {};
    };
    auto cleaned = keys.data()->Copy();
    cleaned->dictionary = keys_[index].read(entries, report);
    if (cleaned->dictionary == nullptr) return nullptr;
    cleaned->type = arrow::dictionary(encoded.dict_type()->index_type(), cleaned->dictionary->type);
    return cleaned;
  }

  parquet_ledger& source_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::vector<int> leaves_;
  std::vector<int> key_positions_;
  int amount_position_ = 0;
  std::optional<int> rate_position_;
  std::optional<int> order_position_;
  std::vector<std::string_view> cells_;
  std::vector<key_reader> keys_;
  order_reader order_;
  amount_reader amounts_{figure::amount};
  amount_reader rates_{figure::rate};
};

std::unique_ptr<part_reader> parquet_ledger::make_reader() {
  return std::make_unique<parquet_reader>(*this);
}

}  // namespace

std::unique_ptr<ledger> open_parquet(std::shared_ptr<arrow::io::RandomAccessFile> file,
                                     reading_options const& reading) {
  return std::make_unique<parquet_ledger>(std::move(file), reading);
}

}  // namespace crossfoot::cli
