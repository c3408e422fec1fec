// A ledger in Parquet: its parts are row groups.
#include "cli/amounts.hpp"
#include "cli/arrow_status.hpp"
#include "cli/header.hpp"
#include "cli/keys.hpp"
#include "cli/ledger.hpp"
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

bool holds_amounts(arrow::DataType const& type) noexcept {
  return arrow::is_integer(type.id()) || is_text(value_type(type)) ||
         (arrow::is_decimal(type.id()) && type.id() != arrow::Type::DECIMAL256);
}

bool holds_keys(arrow::DataType const& type) noexcept {
  return holds_amounts(type) || type.id() == arrow::Type::DATE32 ||
         type.id() == arrow::Type::DATE64 || type.id() == arrow::Type::TIMESTAMP;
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
        columns_{schema_->field_names(), reading} {
    require(columns_.amount, holds_amounts,
            "amounts are decimals of up to 38 digits, integers or text");
    for (std::size_t const key : columns_.keys) {
      require(key, holds_keys, "keys are text, integers, decimals, dates or timestamps");
      if (is_text(*type_of(key))) properties_.set_read_dictionary(leaf_of(key), true);
    }
    properties_.set_batch_size(batch_rows);
    properties_.set_pre_buffer(false);
  }

  [[nodiscard]] std::string_view unit() const noexcept override { return "row"; }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader() override;
  [[nodiscard]] header const& columns() const noexcept { return columns_; }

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

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  parquet::ArrowReaderProperties properties_;
  std::shared_ptr<arrow::Schema> schema_;
  header columns_;
  std::atomic<int> next_group_ = 0;
};

class parquet_reader final : public part_reader {
 public:
  explicit parquet_reader(parquet_ledger& source)
      : source_{source}, file_{source.open()}, keys_(source.columns().keys.size()) {
    for (std::size_t const key : source.columns().keys) leaves_.push_back(source.leaf_of(key));
    int const amount = source.leaf_of(source.columns().amount);
    amount_position_ =
        static_cast<int>(std::find(leaves_.begin(), leaves_.end(), amount) - leaves_.begin());
    if (amount_position_ == std::ssize(leaves_)) leaves_.push_back(amount);
  }

  bool read_part(batch_sink const& sink, std::optional<part_report>& report) override {
    auto const group = source_.take_row_group();
    if (!group) return false;
    report.emplace(static_cast<std::size_t>(*group));
    auto const batches = check(file_->GetRecordBatchReader({*group}, leaves_));
    while (auto const rows = check(batches->Next())) {
      arrow::ArrayDataVector batch;
      for (std::size_t index = 0; index < keys_.size(); ++index) {
        batch.push_back(read_keys(index, *rows->column(static_cast<int>(index)), *report));
      }
      batch.push_back(read_amounts(*rows->column(amount_position_), *report));
      if (!send(batch, sink)) return false;
      report->lines += static_cast<line_number>(rows->num_rows());
    }
    return true;
  }

 private:
  cell_column cells_of(std::size_t column, arrow::Array const& text, part_report const& report) {
    gather(text, cells_);
    return {source_.columns().names[column], cells_,
            [first = report.lines](std::size_t row) { return first + row; }};
  }

  std::shared_ptr<arrow::ArrayData> read_amounts(arrow::Array const& amounts, part_report& report) {
    if (!is_text(value_type(*amounts.type()))) return amounts.data();
    return amounts_.read(cells_of(source_.columns().amount, amounts, report), report);
  }

  /// Of a dictionary, only the entries are trimmed and composed.
  std::shared_ptr<arrow::ArrayData> read_keys(std::size_t index, arrow::Array const& keys,
                                              part_report& report) {
    std::size_t const column = source_.columns().keys[index];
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
  std::vector<int> leaves_;  ///< The keys, then the amounts unless they are a key too.
  int amount_position_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<key_reader> keys_;
  amount_reader amounts_;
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
