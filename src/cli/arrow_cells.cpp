#include "cli/arrow_cells.hpp"

#include <arrow/array.h>

namespace crossfoot::cli {
namespace {

template <class Array>
void borrow(arrow::Array const& text, std::vector<std::string_view>& cells) {
  auto const& typed = static_cast<Array const&>(text);
  for (std::int64_t row = 0; row < typed.length(); ++row) {
    cells.push_back(typed.IsNull(row) ? std::string_view{} : typed.GetView(row));
  }
}

}  // namespace

bool holds_text(arrow::DataType const& type) noexcept {
  if (type.id() == arrow::Type::DICTIONARY) {
    return holds_text(*static_cast<arrow::DictionaryType const&>(type).value_type());
  }
  return arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id());
}

void arrow_cells::gather(arrow::Array const& values) {
  cells.clear();
  printed.clear();
  if (!holds_text(*values.type())) {
    append_cells(values, printed);
    cells = views_of(printed);
  } else if (arrow::is_binary_like(values.type_id())) {
    borrow<arrow::BinaryArray>(values, cells);
  } else if (arrow::is_large_binary_like(values.type_id())) {
    borrow<arrow::LargeBinaryArray>(values, cells);
  } else if (arrow::is_binary_view_like(values.type_id())) {
    borrow<arrow::BinaryViewArray>(values, cells);
  } else {
    auto const& encoded = static_cast<arrow::DictionaryArray const&>(values);
    arrow_cells entries;
    entries.gather(*encoded.dictionary());
    for (std::int64_t row = 0; row < values.length(); ++row) {
      cells.push_back(values.IsNull(row) ? std::string_view{}
                                         : entries.cells.at(encoded.GetValueIndex(row)));
    }
  }
}

}  // namespace crossfoot::cli
