// What a scan asks of a back end, and the walk of rows with a whole accumulator. That walk takes
// any input, so each back end gives it the rows that its faster loops leave.
#pragma once

#include <crossfoot/accumulator/running_sum.hpp>

#include "core/backend.hpp"
#include "core/column_ref.hpp"

namespace crossfoot::detail {

/// A scan of resident rows.
struct scan_pass {
  input_ref values;
  std::size_t rows;
  output_ref out;
  bool exclusive;
  std::uint32_t const* heads;  ///< If given, a bit for each row that starts again from zero.
  void* state;                 ///< The `sum_state` to start from and to leave.
  std::uint64_t* failure;      ///< A packed `job_failure`.
  std::size_t first_row = 0;   ///< What a failure calls row 0,
  std::uint32_t const* labels = nullptr;  ///< or if these are given, each row.

  [[nodiscard]] CROSSFOOT_INLINE bool is_head(std::size_t row) const noexcept {
    return heads != nullptr && (heads[row / 32] >> row % 32 & 1) != 0;
  }

  CROSSFOOT_INLINE void put_float(std::size_t row, std::uint64_t bits) const noexcept {
    out.width == 8 ? out.put(row, bits) : out.put(row, static_cast<std::uint32_t>(bits));
  }

  [[nodiscard]] CROSSFOOT_INLINE std::uint64_t failure_at(std::size_t row,
                                                          errc code) const noexcept {
    return job_failure{labels != nullptr ? labels[row] : first_row + row, code}.pack();
  }
};

/// Adds a row to a running total of floats, and returns the bits of the row's result.
template <binary_float Float>
CROSSFOOT_INLINE std::uint64_t scan_float(scan_pass const& pass, std::size_t row, Float value,
                                          running_sum<Float>& sum) noexcept {
  auto const term = pass.values.validity[row] ? to_term(value) : term_t<Float>{};
  if (pass.is_head(row)) sum.clear();
  if (!pass.exclusive) sum.add(term);
  std::uint64_t const bits = pass.out.width == 8 ? to_bits(sum.template rounded<double>())
                                                 : to_bits(sum.template rounded<float>());
  if (pass.exclusive) sum.add(term);
  return bits;
}

// These write `rows`, given the total before them. They copy the pass, so that no store to a row
// can change it.

template <binary_float Float>
CROSSFOOT_INLINE void write_rows(scan_pass const pass, row_range rows,
                                 running_sum<Float> sum) noexcept {
  for (std::size_t row = rows.first; row < rows.last; ++row)
    pass.put_float(row, scan_float(pass, row, load_row<Float>(pass.values.data, row), sum));
}

CROSSFOOT_INLINE void write_rows(scan_pass const pass, row_range rows,
                                 running_sum<int128> sum) noexcept {
  std::uint64_t failure = 0;
  for (std::size_t row = rows.first; row < rows.last; ++row) {
    auto term = pass.values.term<false>(row);
    if (!pass.values.validity[row]) term = {};
    if (pass.is_head(row)) sum.clear();
    if (!pass.exclusive) sum.add(term);
    errc code = sum.kind != special::none
                    ? errc::invalid_value
                    : pass.out.store_exact(row, magnitude(sum.value), is_negative(sum.value));
    if (code != errc::none) pass.out.store_invalid(row);
    if (code == errc::none && term.kind != special::none) code = errc::invalid_value;
    if (code != errc::none) failure = greater(failure, pass.failure_at(row, code));
    if (pass.exclusive) sum.add(term);
  }
  if (failure != 0) raise_to(pass.failure, failure);
}

/// Writes row i of `values` to row `rows[i]`.
struct scatter_rows {
  input_ref values;
  std::uint32_t const* rows;
  output_ref out;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    out.copy(rows[row], values, row);
  }
};

// There is at least one row. Does not wait.
void scan_column(cpu_backend& on, scan_pass const& pass);
void scan_column(gpu_backend& on, scan_pass const& pass);

/// The part of that for floats.
void scan_floats(gpu_backend& on, scan_pass const& pass);

}  // namespace crossfoot::detail
