// A ledger in Parquet: its parts are row groups.
#include "cli/arrow_status.hpp"
#include "cli/parquet_decimals.hpp"
#include "cli/typed_postings.hpp"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>

namespace crossfoot::cli {
namespace {

constexpr std::int64_t batch_rows = 1 << 16;

struct parquet_file {
  explicit parquet_file(std::shared_ptr<arrow::io::RandomAccessFile> source)
      : bytes{std::move(source)}, metadata{parquet::ReadMetaData(bytes)} {
    properties.set_batch_size(batch_rows);
    properties.set_pre_buffer(false);
    check(open()->GetSchema(&schema));
  }

  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open() const {
    parquet::ReaderProperties reading;
    reading.enable_buffered_stream();  // Else a whole column of a row group is read at once.
    reading.set_buffer_size(1 << 18);
    reading.set_page_checksum_verification(true);
    return check(parquet::arrow::FileReader::Make(
        arrow::default_memory_pool(), parquet::ParquetFileReader::Open(bytes, reading, metadata),
        properties));
  }

  /// Parquet numbers the leaves of nested columns. The columns that are read are leaves themselves.
  [[nodiscard]] int leaf_of(std::size_t column) const {
    auto const& tree = *metadata->schema();
    return tree.ColumnIndex(*tree.group_node()->field(static_cast<int>(column)));
  }

  [[nodiscard]] batch_source all_rows_of(std::vector<std::size_t> const& columns) const {
    std::vector<int> groups(metadata->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    std::vector<int> leaves(columns.size());
    std::ranges::transform(columns, leaves.begin(), [&](auto column) { return leaf_of(column); });
    std::shared_ptr const reader = open();
    std::shared_ptr const batches = check(reader->GetRecordBatchReader(groups, leaves));
    return [reader, batches] { return check(batches->Next()); };
  }

  std::shared_ptr<arrow::io::RandomAccessFile> bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
  parquet::ArrowReaderProperties properties;
  std::shared_ptr<arrow::Schema> schema;
};

class parquet_ledger final : public typed_ledger {
 public:
  parquet_ledger(parquet_file const& file, reading_options const& reading)
      : typed_ledger{*file.schema, reading,
                     [file](auto const& columns) { return file.all_rows_of(columns); }},
        file_{file} {
    for (std::size_t const key : layout().keys) {
      if (holds_text(*file.schema->field(static_cast<int>(key))->type())) {
        file_.properties.set_read_dictionary(file.leaf_of(key), true);
      }
    }
  }

  [[nodiscard]] std::optional<double> progress() const noexcept override {
    return static_cast<double>(rows_read_) / static_cast<double>(file_.metadata->num_rows() + 1);
  }
  [[nodiscard]] std::unique_ptr<part_reader> make_reader() override {
    return std::make_unique<reader>(*this);
  }

 private:
  class reader final : public part_reader {
   public:
    explicit reader(parquet_ledger& source)
        : source_{source}, file_{source.file_.open()}, postings_{source} {
      parquet_file const& file = source.file_;
      for (std::size_t const column : source.layout().used()) {
        int const leaf = file.leaf_of(column);
        if (parquet_decimals::suits(*file.metadata->schema()->Column(leaf),
                                    *file.schema->field(static_cast<int>(column))->type())) {
          decimals_[column];
        } else {
          leaves_.push_back(leaf);
          others_.push_back(column);
        }
      }
      if (!source.reading().every_column) return;
      decimals_.clear();
      leaves_.resize(file.metadata->num_columns());
      others_.resize(source.layout().names.size());
      std::iota(leaves_.begin(), leaves_.end(), 0);
      std::iota(others_.begin(), others_.end(), 0);
    }

    bool read_part(batch_sink const& sink, std::optional<part_report>& report) override {
      int const group = source_.next_group_++;
      if (group >= source_.file_.metadata->num_row_groups()) return false;
      report.emplace(static_cast<std::size_t>(group));
      auto const batches = check(file_->GetRecordBatchReader({group}, leaves_));
      std::map<std::size_t, std::shared_ptr<parquet::ColumnReader>> pages;
      for (auto const& [column, unused] : decimals_) {
        pages[column] =
            file_->parquet_reader()->RowGroup(group)->Column(source_.file_.leaf_of(column));
      }
      arrow::ArrayVector columns(source_.layout().names.size());
      while (auto const rows = check(batches->Next())) {
        for (int index = 0; index < rows->num_columns(); ++index)
          columns[others_[index]] = rows->column(index);
        for (auto& [column, decimals] : decimals_)
          columns[column] = decimals.read(*pages[column], rows->num_rows());
        if (!postings_.read([&](std::size_t index) { return columns[index]; }, sink, *report))
          return false;
        source_.rows_read_ += rows->num_rows();
      }
      return true;
    }

   private:
    parquet_ledger& source_;
    std::unique_ptr<parquet::arrow::FileReader> file_;
    typed_postings postings_;
    std::map<std::size_t, parquet_decimals> decimals_;  ///< By column.
    std::vector<std::size_t> others_;                   ///< The columns that Arrow reads,
    std::vector<int> leaves_;                           ///< and their leaves.
  };

  parquet_file file_;
  std::atomic<int> next_group_ = 0;
  std::atomic<std::int64_t> rows_read_ = 0;
};

}  // namespace

std::unique_ptr<ledger> open_parquet(input const& file, reading_options const& reading) {
  return std::make_unique<parquet_ledger>(parquet_file{file.whole()}, reading);
}

}  // namespace crossfoot::cli
