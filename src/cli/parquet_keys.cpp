#include "cli/parquet_keys.hpp"

#include "cli/arrow_status.hpp"
#include "cli/failure.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>

#include <algorithm>
#include <span>

namespace crossfoot::cli {
namespace {

std::shared_ptr<arrow::Array> to_array(std::span<parquet::ByteArray const> entries) {
  arrow::LargeBinaryBuilder made;
  for (parquet::ByteArray const& entry : entries) check(made.Append(entry.ptr, entry.len));
  return check(made.Finish());
}

}  // namespace

void parquet_keys::start(std::shared_ptr<parquet::ColumnReader> column) noexcept {
  column_ = std::move(column);
  entries_ = nullptr;
}

std::int64_t parquet_keys::read_some(std::int64_t first, std::int64_t rows) {
  std::int64_t filled = 0;
  parquet::ByteArray const* entries = nullptr;
  std::int32_t size = 0;
  std::int64_t const count =
      static_cast<parquet::ByteArrayReader&>(*column_).ReadBatchWithDictionary(
          rows, nulls_.levels(), nullptr, &indices_[first], &filled, &entries, &size);
  std::string const& name = column_->descr()->name();
  if (count == 0) fail("the column {} ends before its row group", in_quotes(name));
  if (entries_ == nullptr) entries_ = to_array({entries, static_cast<std::size_t>(size)});

  std::uint32_t last = 0;
  for (std::uint32_t const index : std::span{indices_}.subspan(first, filled)) {
    last = std::max(last, index);
  }
  if (filled > 0 && last >= entries_->length()) {
    fail("the column {} has an index outside its dictionary", in_quotes(name));
  }
  nulls_.spread(indices_.data(), first, count, filled);
  return count;
}

std::shared_ptr<arrow::Array> parquet_keys::read(std::int64_t rows) {
  indices_.resize(rows);
  nulls_.start_batch(rows);
  for (std::int64_t first = 0; first < rows;) {
    first += read_some(first, std::min(parquet_nulls::step, rows - first));
  }
  auto const indices = std::make_shared<arrow::Int32Array>(rows, arrow::Buffer::Wrap(indices_),
                                                           nulls_.validity(), nulls_.count());
  return std::make_shared<arrow::DictionaryArray>(
      arrow::dictionary(indices->type(), entries_->type()), indices, entries_);
}

}  // namespace crossfoot::cli
