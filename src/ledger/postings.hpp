// What the reader gives its caller.
#pragma once

#include "ledger/diagnostic.hpp"

#include <arrow/type_fwd.h>

#include <functional>
#include <span>

namespace crossfoot::ledger {

/// Some rows of a file. A row whose amount is null is no posting. Each member is empty unless
/// `reading_options` asks for it.
struct postings {
  [[nodiscard]] bool is_left_out(std::size_t row) const noexcept {
    return !left_out.empty() && left_out[row] != 0;
  }

  arrow::ArrayDataVector keys;
  std::shared_ptr<arrow::ArrayData> amounts;
  std::shared_ptr<arrow::ArrayData> rates{};
  arrow::ArrayDataVector sides{};  ///< What the debits and the credits add to the amounts.
  std::shared_ptr<arrow::ArrayData> order{};    ///< Text whose bytes sort as the rows count.
  std::shared_ptr<arrow::ArrayData> running{};  ///< The balances that the file states.
  arrow::ArrayDataVector cells{};               ///< Each column of the file.

  /// Empty, or 1 for each row that is no part of the ledger or has been filtered out.
  std::span<std::uint8_t const> left_out{};
  std::size_t part = 0;
  std::vector<line_number> lines{};  ///< From `summary::first_lines[part]`.
  /// The rows of one opening balance, which are no part of the totals.
  bool are_openings = false;
};

/// What it gets is good for the length of the call. A `crossfoot::error` with an index that it
/// throws becomes the fault of that row.
using postings_sink = std::function<void(postings const&)>;

/// Of a file that has no error.
struct summary {
  std::vector<diagnostic> remarks;  ///< Notes and warnings.
  std::uint64_t postings = 0;
  std::uint64_t filtered = 0;            ///< Postings that the conditions left out.
  std::vector<line_number> first_lines;  ///< Of each part.
  bool is_newest_first = false;          ///< Its closing balance is above its opening one.
  bool has_lone_opening = false;         ///< An opening balance counts as a posting.
  bool has_paired_opening = false;       ///< An opening balance is left out.
  bool has_summary = false;        ///< Its two balances stand together, and cover all the postings.
  std::uint64_t blocks = 0;        ///< Of CSV.
  std::uint64_t plain_blocks = 0;  ///< Those that took the fast path.
  std::uint64_t lines = 0;
  std::uint64_t bulk_lines = 0;  ///< Those that a device parsed.
  int decimals = 0;    ///< The most that an amount in text has, even one that is filtered out.
  std::string digest;  ///< Of its bytes, in hexadecimal.
};

}  // namespace crossfoot::ledger
