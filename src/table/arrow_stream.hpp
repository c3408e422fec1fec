// Reads record batches through Arrow's C stream interface.
#pragma once

#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/table/batch.hpp>

#include "algorithm/types.hpp"
#include "table/arrow_import.hpp"

namespace crossfoot::detail {

inline void check_stream(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  char const* const cause = stream.get_last_error(&stream);
  throw_bad_argument(table_operation, "the stream failed: " +
                                          (cause != nullptr ? std::string{cause}
                                                            : "error " + std::to_string(status)));
}

/// Gives every batch to a new `State` of the query, and returns its result.
template <class State, class Query>
table::batch read_stream(executor const& on, ArrowArrayStream& stream, Query const& asked) {
  if (stream.release == nullptr) throw_bad_argument(table_operation, "the stream is released");
  table::owned<ArrowSchema> schema;
  check_stream(stream, stream.get_schema(&stream, schema.get()));
  State state{on, asked, *schema};
  while (true) {
    table::owned<ArrowArray> rows;
    check_stream(stream, stream.get_next(&stream, rows.get()));
    if (rows->release == nullptr) return state.result();
    state.add(*schema, *rows);
  }
}

}  // namespace crossfoot::detail
