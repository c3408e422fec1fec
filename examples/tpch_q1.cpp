// TPC-H query 1, the pricing summary report, with every digit.
//
// usage: tpchgen-cli parquet --scale-factor 1 --tables lineitem && tpch_q1 lineitem.parquet
#include <crossfoot/crossfoot.hpp>

#include "pick_executor.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>

#include <chrono>

namespace cf = crossfoot;
using namespace std::chrono_literals;

// The columns that the query reads, in the order of `names`.
enum field { quantity, price, discount, tax, return_flag, line_status, ship_date };
constexpr std::array names{"l_quantity",   "l_extendedprice", "l_discount", "l_tax",
                           "l_returnflag", "l_linestatus",    "l_shipdate"};

constexpr auto last_day = std::chrono::sys_days{1998y / 12 / 1} - std::chrono::days{90};

/// The column as `type`, which must hold each of its values.
std::shared_ptr<arrow::Array> read(arrow::RecordBatch const& batch, field which,
                                   std::shared_ptr<arrow::DataType> const& type) {
  auto const stored = batch.column(which);
  if (stored->null_count() != 0) throw std::runtime_error{names[which] + std::string{" has nulls"}};
  PARQUET_ASSIGN_OR_THROW(auto array, arrow::compute::Cast(*stored, type));
  return array;
}

/// Keys are integers, and these columns hold one letter each.
std::vector<std::int32_t> letters(arrow::RecordBatch const& batch, field which) {
  auto const text = read(batch, which, arrow::utf8());
  std::vector<std::int32_t> codes;
  for (auto const cell : static_cast<arrow::StringArray const&>(*text)) {
    if (cell->size() != 1) throw std::runtime_error{names[which] + std::string{" is not a letter"}};
    codes.push_back(cell->front());
  }
  return codes;
}

void add_batch(cf::executor const& on, arrow::RecordBatch const& batch, cf::grouped_state& state) {
  // The WHERE clause is a key too, and the report leaves out the late groups.
  auto const dates = read(batch, ship_date, arrow::date32());
  std::vector<std::int32_t> late;
  for (auto const day : static_cast<arrow::Date32Array const&>(*dates)) {
    late.push_back(*day > last_day.time_since_epoch().count());
  }

  std::vector<std::shared_ptr<arrow::Array>> owners;
  auto const view = [&](field which) {
    auto const& data = *owners.emplace_back(read(batch, which, arrow::decimal128(15, 2)))->data();
    return cf::column_view(data.buffers[1]->data(), data.length, cf::type::decimal128(2), nullptr,
                           data.offset);
  };
  auto const q = view(quantity), p = view(price), d = view(discount), t = view(tax);
  cf::column const pd = cf::multiply(on, p, d, cf::type::decimal128(4), cf::rounding::exact);

  // Nothing rounds, so the sum of p (1 - d) (1 + t) is that of p, less pd, plus pt, less pdt.
  namespace stat = cf::stat;
  auto const mean = stat::mean(6, cf::rounding::half_even);
  state.add({late, letters(batch, return_flag), letters(batch, line_status)}, {{q, stat::sum},
                                                                               {p, stat::sum},
                                                                               {pd, stat::sum},
                                                                               {p, t, stat::dot},
                                                                               {pd, t, stat::dot},
                                                                               {q, mean},
                                                                               {p, mean},
                                                                               {d, mean},
                                                                               {q, stat::count}});
}

void print(cf::grouped const& groups) {
  std::cout << "l_returnflag|l_linestatus|sum_qty|sum_base_price|sum_disc_price|sum_charge|"
               "avg_qty|avg_price|avg_disc|count_order\n";
  for (std::size_t row = 0; row < groups.size(); ++row) {
    auto const key = [&](int i) { return static_cast<char>(groups.key(i).at(row).as<int>()); };
    auto const result = [&](int i) { return groups.result(i).at(row); };
    if (key(0) != 0) continue;
    auto const p = result(1).as<cf::decimal<2>>();
    auto const discounted = p - result(2).as<cf::decimal<4>>();
    auto const charge =
        discounted + result(3).as<cf::decimal<4>>() - result(4).as<cf::decimal<6>>();
    std::cout << key(1) << '|' << key(2) << '|' << to_string(result(0)) << '|' << p << '|'
              << discounted << '|' << charge;
    for (int i = 5; i < 9; ++i) std::cout << '|' << to_string(result(i));
    std::cout << '\n';
  }
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error{"name one file, such as lineitem.parquet"};
  PARQUET_ASSIGN_OR_THROW(auto const file, parquet::arrow::FileReader::Make(
                                               arrow::default_memory_pool(),
                                               parquet::ParquetFileReader::OpenFile(argv[1])));
  auto const metadata = file->parquet_reader()->metadata();
  std::vector<int> columns;
  for (std::string const name : names) {
    columns.push_back(metadata->schema()->ColumnIndex(name));
    if (columns.back() < 0) throw std::runtime_error{"the file has no column " + name};
  }

  cf::executor const on = pick_executor();
  cf::grouped_state state{on};
  file->set_batch_size(1 << 20);
  for (int group = 0; group < metadata->num_row_groups(); ++group) {
    PARQUET_ASSIGN_OR_THROW(auto const batches, file->GetRecordBatchReader({group}, columns));
    for (auto const& next : *batches) {
      PARQUET_THROW_NOT_OK(next.status());
      add_batch(on, **next, state);
    }
  }
  print(state.result());
} catch (std::exception const& failure) {
  std::cerr << "tpch_q1: " << failure.what() << '\n';
  return 1;
}
