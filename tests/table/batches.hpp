// Builds and reads Arrow's C structs by the specification, with none of the library's code.
#pragma once

#include "support/oracle.hpp"

#include <crossfoot/table/batch.hpp>

#include <deque>

namespace crossfoot::test {

/// Text, or the integer that stores a value of any other type. Nothing for a null.
using arrow_cell = std::optional<std::variant<big, std::string>>;
using arrow_row = std::vector<arrow_cell>;

struct arrow_field {
  std::string name;
  std::string format;
  std::vector<arrow_cell> cells;
  std::size_t offset = 0;      ///< Rows of junk that come before the cells in the buffers.
  std::string index_format{};  ///< If given, the cells lie in a dictionary, after an unused entry.
};

/// Owns a record batch.
class arrow_batch {
 public:
  /// The batch itself leaves out the first `skipped` cells of each field.
  explicit arrow_batch(std::vector<arrow_field> const& fields, std::size_t skipped = 0);
  arrow_batch(arrow_batch const&) = delete;
  arrow_batch& operator=(arrow_batch const&) = delete;

  [[nodiscard]] ArrowSchema const& schema() const { return nodes_.front().schema; }
  [[nodiscard]] ArrowArray const& array() const { return nodes_.front().array; }

 private:
  struct node {
    ArrowSchema schema{};
    ArrowArray array{};
    std::string name;
    std::string format;
    std::vector<std::string> bytes;
    std::vector<void const*> buffers;
  };

  node& add_node(std::string const& name, std::string const& format,
                 std::vector<std::string> bytes);
  node& add_field(arrow_field const& field);

  std::deque<node> nodes_;
  std::vector<ArrowSchema*> fields_;
  std::vector<ArrowArray*> columns_;
};

/// The rows of a result.
std::vector<arrow_row> read_rows(table::batch const& result);

/// "name:format" for each column of a result.
std::vector<std::string> read_fields(table::batch const& result);

}  // namespace crossfoot::test
