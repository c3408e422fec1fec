#include "cli/sheet.hpp"

#include "cli/arrow_status.hpp"

#include <crossfoot/algorithm/scalar.hpp>

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <fmt/format.h>

namespace crossfoot::cli {
namespace {

/// Arrow would print small decimals with an exponent.
std::string decimal_text(arrow::Array const& values, std::int64_t row) {
  auto const& stored = static_cast<arrow::DecimalType const&>(*values.type());
  auto const size = static_cast<std::size_t>(stored.byte_width());
  type const of = size == 4    ? type::decimal32(stored.scale())
                  : size == 8  ? type::decimal64(stored.scale())
                  : size == 16 ? type::decimal128(stored.scale())
                               : type::decimal256(stored.scale());
  return to_string(scalar{of, static_cast<arrow::FixedSizeBinaryArray const&>(values).Value(row)});
}

std::string uuid_text(arrow::Array const& values, std::int64_t row) {
  std::span const bytes{static_cast<arrow::FixedSizeBinaryArray const&>(values).Value(row), 16};
  std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (std::size_t const dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
  return text;
}

std::optional<std::string> cell_text(arrow::Array const& values, std::int64_t row) {
  if (values.IsNull(row)) return {};
  if (arrow::is_decimal(values.type_id())) return decimal_text(values, row);
  switch (values.type_id()) {
    case arrow::Type::STRING:
      return static_cast<arrow::StringArray const&>(values).GetString(row);
    case arrow::Type::LARGE_STRING:
      return static_cast<arrow::LargeStringArray const&>(values).GetString(row);
    case arrow::Type::DICTIONARY: {
      auto const& encoded = static_cast<arrow::DictionaryArray const&>(values);
      return cell_text(*encoded.dictionary(), encoded.GetValueIndex(row));
    }
    case arrow::Type::EXTENSION: {
      auto const& extended = static_cast<arrow::ExtensionArray const&>(values);
      bool const is_uuid = extended.extension_type()->extension_name() == "arrow.uuid";
      return is_uuid ? uuid_text(*extended.storage(), row) : cell_text(*extended.storage(), row);
    }
    case arrow::Type::INT64:
      return std::to_string(static_cast<arrow::Int64Array const&>(values).Value(row));
    case arrow::Type::FLOAT:
      return to_string(scalar{static_cast<arrow::FloatArray const&>(values).Value(row)});
    case arrow::Type::DOUBLE:
      return to_string(scalar{static_cast<arrow::DoubleArray const&>(values).Value(row)});
    default:
      return check(values.GetScalar(row))->ToString();
  }
}

}  // namespace

void append_cells(arrow::Array const& values, text_cells& cells) {
  for (std::int64_t row = 0; row < values.length(); ++row) cells.push_back(cell_text(values, row));
}

std::vector<std::string_view> views_of(text_cells const& cells) {
  std::vector<std::string_view> views;
  views.reserve(cells.size());
  for (auto const& cell : cells) views.push_back(cell ? *cell : std::string_view{});
  return views;
}

std::shared_ptr<arrow::ArrayData> to_array(std::span<std::string_view const> cells) {
  arrow::LargeStringBuilder text;
  for (std::string_view const cell : cells) {
    check(cell.empty() ? text.AppendNull() : text.Append(cell));
  }
  return check(text.Finish())->data();
}

sheet to_sheet(arrow::RecordBatch const& result, std::vector<std::string> const& key_names) {
  sheet columns;
  for (auto const& values : result.columns()) {
    std::size_t const index = columns.size();
    sheet_column column{result.column_name(static_cast<int>(index)), column_role::amount, {}};
    if (index < key_names.size()) {
      column = {key_names[index], column_role::key, {}};
    } else if (arrow::is_integer(values->type_id())) {
      column.role = column_role::count;
    }
    column.values = values;
    column.cells.reserve(static_cast<std::size_t>(values->length()));
    append_cells(*values, column.cells);
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace crossfoot::cli
