#include "cli/typed_postings.hpp"

#include "cli/arrow_status.hpp"

#include <crossfoot/number/conversion.hpp>

#include <arrow/array.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/record_batch.h>
#include <arrow/util/decimal.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>

namespace crossfoot::cli {
namespace {

bool is_float(arrow::DataType const& type) noexcept {
  return type.id() == arrow::Type::FLOAT || type.id() == arrow::Type::DOUBLE;
}

bool is_exact(arrow::DataType const& type) noexcept {
  return arrow::is_integer(type.id()) || holds_text(type) ||
         (arrow::is_decimal(type.id()) && type.id() != arrow::Type::DECIMAL256);
}

bool holds_amounts(arrow::DataType const& type) noexcept {
  return is_exact(type) || is_float(type) || type.id() == arrow::Type::DECIMAL256;
}

bool holds_keys(arrow::DataType const& type) noexcept {
  return is_exact(type) || type.id() == arrow::Type::DATE32 || type.id() == arrow::Type::DATE64 ||
         type.id() == arrow::Type::TIMESTAMP;
}

arrow::DataTypeVector types_of(arrow::Schema const& schema) {
  arrow::DataTypeVector types;
  for (auto const& field : schema.fields()) types.push_back(field->type());
  return types;
}

/// Arrow gives an extension type that it does not know as its storage, in which a month of pandas
/// is a number such as 648.
void refuse_unknown_extension(arrow::Field const& column) {
  if (column.type()->id() == arrow::Type::EXTENSION || !column.HasMetadata()) return;
  auto const name = column.metadata()->Get("ARROW:extension:name");
  if (!name.ok()) return;
  fail("the column {} has the unknown extension type {}; cast it to text, a number or a date",
       in_quotes(column.name()), in_quotes(*name));
}

std::optional<decimal_mark::verdict> scout(batch_source const& next) {
  line_number first = 0;
  while (auto const rows = next()) {
    std::vector<arrow_cells> texts(rows->columns().size());
    std::vector<cell_column> columns;
    for (int index = 0; index < rows->num_columns(); ++index) {
      texts[index].gather(*rows->column(index));
      columns.push_back({rows->column_name(index), texts[index].cells,
                         [first](std::size_t row) { return first + row; }});
    }
    if (auto found = decimal_mark::decide(columns, "row")) return found;
    first += static_cast<line_number>(rows->num_rows());
  }
  return {};
}

/// Numbers that are not text print with a point.
template <class Columns>
decimal_mark mark_of(std::vector<std::size_t> const& positions, arrow::DataTypeVector const& types,
                     reading_options const& reading, Columns const& columns_of) {
  bool const is_text =
      !positions.empty() && std::ranges::all_of(positions, [&](std::size_t column) {
        return holds_text(*types[column]);
      });
  return {is_text ? reading.decimal_mark : '.', true,
          [columns_of, positions] { return scout(columns_of(positions)); }};
}

/// Each float as the digits that it prints as.
template <class Array>
std::shared_ptr<arrow::ArrayData> to_decimals(Array const& floats, reading_options const& reading,
                                              cell_column const& place, part_report& report) {
  detail::format const to{10, *reading.input_scale, detail::max_digits};
  arrow::Decimal128Builder decimals{arrow::decimal128(to.digits, to.scale)};
  check(decimals.Reserve(floats.length()));
  for (std::int64_t row = 0; row < floats.length(); ++row) {
    if (floats.IsNull(row)) {
      decimals.UnsafeAppendNull();
      continue;
    }
    auto const [coefficient, failure] =
        detail::from_shortest(floats.Value(row), to, reading.input_mode);
    if (failure != errc::none) {
      report.refuse(
          {report.lines + row, place.name,
           fmt::format("under --input-scale, {} {}", floats.Value(row),
                       failure == errc::invalid_value ? "is no amount" : explain(failure, to))});
      return nullptr;
    }
    decimals.UnsafeAppend(arrow::Decimal128{static_cast<std::int64_t>(coefficient >> 64),
                                            static_cast<std::uint64_t>(coefficient)});
  }
  return check(decimals.Finish())->data();
}

}  // namespace

typed_ledger::typed_ledger(
    arrow::Schema const& schema, reading_options const& reading,
    std::function<batch_source(std::vector<std::size_t> const&)> const& columns_of)
    : reading_{reading},
      types_{types_of(schema)},
      columns_{schema.field_names(), reading},
      amount_mark_{mark_of(columns_.money(), types_, reading, columns_of)},
      rate_mark_{mark_of(columns_.rates(), types_, reading, columns_of)} {
  std::vector<std::size_t> const used = columns_.used();
  for (std::size_t column = 0; column < types_.size(); ++column) {
    bool const is_printed = reading.every_column && !reading.opens;
    if (is_printed || std::ranges::binary_search(used, column)) {
      refuse_unknown_extension(*schema.fields()[column]);
    }
  }
  for (std::size_t const column : columns_.money()) {
    require(column, holds_amounts, "amounts are decimals, integers, floats or text");
  }
  if (columns_.credit) require_like_amounts(*columns_.credit, "--credit cannot subtract");
  if (columns_.rate) {
    require(*columns_.rate, holds_amounts, "rates are decimals, integers, floats or text");
    require_like_amounts(*columns_.rate, "--times cannot multiply");
  }
  for (std::size_t const key : columns_.keys) {
    require(key, holds_keys,
            "keys are text, integers, decimals of up to 38 digits, dates or timestamps");
  }
}

bool typed_ledger::has_floats() const noexcept {
  return is_float(*types_[columns_.amount]) && !reading_.input_scale;
}

void typed_ledger::require(std::size_t column, bool (*suits)(arrow::DataType const&),
                           std::string_view rule) const {
  if (suits(*types_[column])) return;
  fail("the column {} has the type {}, but {}; cast it to one of these",
       in_quotes(columns_.names[column]), types_[column]->ToString(), rule);
}

void typed_ledger::require_like_amounts(std::size_t column, std::string_view flag) const {
  arrow::DataType const& own = *types_[column];
  arrow::DataType const& amounts = *types_[columns_.amount];
  bool const needs_one_type = column == columns_.credit && is_float(own);
  if (reading_.input_scale ||
      (needs_one_type ? own == amounts : is_float(own) == is_float(amounts)))
    return;
  fail(
      "{} {}, of the type {}, and {}, of the type {}; give --input-scale, or cast them so that "
      "both "
      "are binary floats or neither is",
      flag, in_quotes(columns_.names[columns_.amount]), amounts.ToString(),
      in_quotes(columns_.names[column]), own.ToString());
}

typed_postings::typed_postings(typed_ledger& source)
    : columns_{source.columns_},
      reading_{source.reading_},
      keys_(columns_.keys.size()),
      rates_{figure::rate, source.rate_mark_, false},
      currencies_{reading_} {
  for (std::size_t const column : columns_.money()) {
    sides_.push_back({column, {figure::amount, source.amount_mark_, !columns_.credit}, {}});
  }
}

bool typed_postings::read(std::function<std::shared_ptr<arrow::Array>(std::size_t)> const& column,
                          batch_sink const& sink, part_report& report) {
  arrow::ArrayDataVector batch;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    batch.push_back(read_keys(index, *column(columns_.keys[index]), report));
  }
  auto amounts = read_side(sides_[0], *column(columns_.amount), batch, report);
  if (columns_.credit) {
    amounts = net_amounts(amounts, read_side(sides_[1], *column(*columns_.credit), batch, report),
                          cells_of(*columns_.credit, {}, report), report);
  }
  batch.push_back(amounts);
  // After a bad amount, a rate or a date may still be at fault in an earlier row.
  auto const has_amount = [&](std::size_t row) {
    if (amounts != nullptr) return amounts->IsValid(static_cast<std::int64_t>(row));
    return std::ranges::any_of(sides_, [&](side const& one) {
      return one.text.cells.empty() ? column(one.column)->IsValid(static_cast<std::int64_t>(row))
                                    : !trim(one.text.cells[row]).empty();
    });
  };
  if (columns_.rate) batch.push_back(read_rates(has_amount, *column(*columns_.rate), report));
  if (columns_.order) {
    text_.gather(*column(*columns_.order));

    batch.push_back(order_.read(cells_of(*columns_.order, text_, report), has_amount, report));
  }
  for (std::size_t index = 0; reading_.every_column && index < columns_.names.size(); ++index) {
    auto const money = std::ranges::find(sides_, index, &side::column);
    bool const is_spelled = money != sides_.end() && holds_text(*column(index)->type());
    batch.push_back(is_spelled ? money->reader.plain_cells(money->text.cells)
                               : column(index)->data());
  }
  auto const line_of = [&](std::size_t row) { return report.lines + row; };
  if (report.first_fault || !send(batch, sink, report, line_of)) return false;
  report.lines += static_cast<line_number>(amounts->length);
  return true;
}

cell_column typed_postings::cells_of(std::size_t column, arrow_cells const& text,
                                     part_report const& report) const {
  return {columns_.names[column], text.cells,
          [first = report.lines](std::size_t row) { return first + row; }, nullptr,
          "convert the column to UTF-8 text"};
}

/// A type that the next step does not take is read as it prints.
std::shared_ptr<arrow::ArrayData> typed_postings::read_side(side& one, arrow::Array const& values,
                                                            arrow::ArrayDataVector const& keys,
                                                            part_report& report) {
  arrow::DataType const& type = *values.type();
  if (is_float(type) && reading_.input_scale) {
    cell_column const place = cells_of(one.column, one.text, report);
    return type.id() == arrow::Type::FLOAT
               ? to_decimals(static_cast<arrow::FloatArray const&>(values), reading_, place, report)
               : to_decimals(static_cast<arrow::DoubleArray const&>(values), reading_, place,
                             report);
  }
  bool const is_number = is_exact(type) && !holds_text(type);
  if (is_float(type) || type.id() == arrow::Type::DECIMAL128 || (is_number && !columns_.credit)) {
    return values.data();
  }
  one.text.gather(values);
  cell_column const cells = cells_of(one.column, one.text, report);
  auto amounts = one.reader.read(cells, report);
  currencies_.note(keys, one.reader, cells, report);
  return amounts;
}

/// The rate of a row without an amount is not read.
std::shared_ptr<arrow::ArrayData> typed_postings::read_rates(
    std::function<bool(std::size_t)> const& has_amount, arrow::Array const& rates,
    part_report& report) {
  arrow::DataType const& type = *rates.type();
  bool const as_printed = is_float(type) ? reading_.input_scale.has_value()
                                         : holds_text(type) || type.id() == arrow::Type::DECIMAL256;
  if (as_printed) text_.gather(rates);
  for (std::int64_t row = 0; row < rates.length(); ++row) {
    if (!has_amount(row)) {
      if (as_printed) text_.cells[row] = {};
    } else if (as_printed ? trim(text_.cells[row]).empty() : rates.IsNull(row)) {
      report.refuse({report.lines + row, columns_.names[*columns_.rate], missing_rate});
    }
  }
  return as_printed ? rates_.read(cells_of(*columns_.rate, text_, report), report) : rates.data();
}

/// Of a dictionary, only the entries are trimmed and composed.
std::shared_ptr<arrow::ArrayData> typed_postings::read_keys(std::size_t index,
                                                            arrow::Array const& keys,
                                                            part_report& report) {
  if (!holds_text(*keys.type())) return keys.data();
  bool const is_encoded = keys.type_id() == arrow::Type::DICTIONARY;
  auto const* const encoded =
      is_encoded ? static_cast<arrow::DictionaryArray const*>(&keys) : nullptr;
  text_.gather(is_encoded ? *encoded->dictionary() : keys);
  cell_column cells = cells_of(columns_.keys[index], text_, report);
  if (!is_encoded) return keys_[index].read(cells, report);

  cells.line_of = [&](std::size_t entry) -> std::optional<line_number> {
    for (std::int64_t row = 0; row < keys.length(); ++row) {
      if (keys.IsValid(row) && std::cmp_equal(encoded->GetValueIndex(row), entry)) {
        return report.lines + static_cast<line_number>(row);
      }
    }
    return {};
  };
  auto cleaned = keys.data()->Copy();
  cleaned->dictionary = keys_[index].read(cells, report);
  if (cleaned->dictionary == nullptr) return nullptr;
  cleaned->type = arrow::dictionary(encoded->dict_type()->index_type(), cleaned->dictionary->type);
  return cleaned;
}

}  // namespace crossfoot::cli
