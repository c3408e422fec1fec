// Reads a Parquet column of short decimals that are stored as bytes.
#pragma once

#include <arrow/type_fwd.h>
#include <parquet/column_reader.h>
#include <crossfoot/number/config.hpp>

namespace crossfoot::cli {

/// Arrow's own reader copies each value twice and converts it by a call, which takes a third of
/// the time of `total`.
class parquet_decimals {
 public:
  [[nodiscard]] static bool suits(parquet::ColumnDescriptor const& column,
                                  arrow::DataType const& type) noexcept;

  /// The next `rows` rows of a column that `suits`, good until the next call.
  [[nodiscard]] std::shared_ptr<arrow::Array> read(parquet::ColumnReader& column,
                                                   std::int64_t rows);

 private:
  std::vector<std::int16_t> levels_;
  std::vector<parquet::FixedLenByteArray> stored_;
  std::vector<int128> coefficients_;
  std::vector<std::uint8_t> validity_;
};

}  // namespace crossfoot::cli
