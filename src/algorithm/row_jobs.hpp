// Steps that treat each row of a column alone. Both back ends compile them.
#pragma once

#include "algorithm/group_pass.hpp"

#include <variant>

namespace crossfoot::detail {

/// Fails on an invalid value. Fast paths only notice that there is one; this finds its row.
struct find_invalid {
  input_ref values;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    bool const good = !values.validity[row] || values.range.holds(values.coefficient(row));
    return good ? errc::none : errc::invalid_value;
  }
};

/// Fails on a null row.
struct find_null {
  bitmap validity;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    return validity[row] ? errc::none : errc::invalid_value;
  }
};

/// Fails on an id that is out of range.
struct find_bad_id {
  id_ref ids;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    return ids.group(row, ids.stored(row)) == id_ref::none ? errc::bad_argument : errc::none;
  }
};

/// Writes 0, 1, 2, ..., and null from `first_null` on.
struct write_indices {
  output_ref out;
  std::size_t first_null;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    out.store(row, wide<1>{row});
    if (row >= first_null) out.store_null(row);
  }
};

using row_job = std::variant<find_invalid, find_null, find_bad_id, write_indices>;

}  // namespace crossfoot::detail
