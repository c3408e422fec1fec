#include "cli/rows/opening_rows.hpp"

#include "cli/opening.hpp"
#include "cli/output/sheet.hpp"
#include "ledger/footing/special_rows.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/array.h>
#include <arrow/compute/cast.h>

#include <algorithm>
#include <unordered_map>

namespace crossfoot::cli {
namespace {

using group_totals = std::unordered_map<std::string, exact_total>;

/// The balance that each group has reached, as the statements are read in turn.
class carried_balances {
 public:
  void add(arrow::ArrayDataVector const& keys, arrow::Array const& amounts) {
    add_to(balances_, group_names(keys, amounts.length()), amounts);
  }

  /// Takes the rows of one opening balance, and returns those whose group has no balance yet.
  row_batch open(row_batch const& rows) {
    auto const names = group_names(rows.key_data(), rows.size());
    group_totals stated;
    add_to(stated, names, *rows.amounts);
    std::vector<std::int64_t> kept;
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      std::string const& name = names[row];
      auto const reached = balances_.find(name);
      if (reached == balances_.end()) {
        kept.push_back(row);
      } else if (auto const own = stated.find(name); own != stated.end()) {
        compare(name, own->second, reached->second);
        // One gap must not show again in every later statement.
        reached->second = own->second;
      }
    }
    balances_.merge(stated);
    return rows.taken(*integer_array(std::move(kept)));
  }

  /// A description of each opening balance that has differed since the last call.
  std::vector<std::string> take_gaps() { return std::exchange(gaps_, {}); }

 private:
  void add_to(group_totals& totals, std::span<std::string const> names,
              arrow::Array const& amounts) {
    int const scale = std::max(scale_of(*amounts.type()), 0);
    decimals_ = std::max(decimals_, scale);
    auto const decimals = check(arrow::compute::Cast(
        amounts, arrow::decimal128(arrow::Decimal128Type::kMaxPrecision, scale)));
    for (std::size_t row = 0; row < names.size(); ++row) {
      if (amounts.IsNull(static_cast<std::int64_t>(row))) continue;
      exact_total& total = totals[names[row]];
      total = total + sum_rows(*decimals->data(), row, row + 1);
    }
  }

  void compare(std::string_view group, exact_total const& stated, exact_total const& reached) {
    if (is_near(stated, reached, std::min(decimals_, workbook_decimals))) return;
    gaps_.push_back(fmt::format("the opening balance{}{} is {}, but the balance before it is {}",
                                group.empty() ? "" : " of ", group, to_text(stated, decimals_),
                                to_text(reached, decimals_)));
  }

  group_totals balances_;
  int decimals_ = 0;
  std::vector<std::string> gaps_;
};

/// The opening row of a summary covers all the postings, so it must count before them.
void lead_with_opening(std::vector<row_batch>& batches, bool newest_first) {
  std::stable_partition(batches.begin(), batches.end(),
                        [&](row_batch const& batch) { return batch.are_openings != newest_first; });
}

}  // namespace

void settle_opening_rows(std::span<kept_file> files, std::span<postings const> opening,
                         reading_options const& reading) {
  auto const has_openings = [](kept_file const& file) {
    return std::ranges::any_of(file.batches, &row_batch::are_openings);
  };
  if (std::ranges::none_of(files, has_openings)) return;
  carried_balances carried;
  for (postings const& batch : opening) carried.add(batch.keys, *arrow::MakeArray(batch.amounts));
  for (kept_file& file : files) {
    if (file.has_summary) lead_with_opening(file.batches, reading.newest_first);
    bool const from_bottom = reading.newest_first || file.is_newest_first;
    std::size_t const count = file.batches.size();
    for (std::size_t index = 0; index < count; ++index) {
      row_batch& batch = file.batches[from_bottom ? count - 1 - index : index];
      if (batch.are_openings) {
        batch = carried.open(batch);
      } else {
        carried.add(batch.key_data(), *batch.amounts);
      }
    }
    // Under a condition, the rows that are kept need not lead to the next statement.
    if (auto const gaps = carried.take_gaps(); !gaps.empty() && reading.where.empty()) {
      warn(
          "{}: {}, so a statement may be missing, out of order or of another account; the opening "
          "row is left out{}",
          file.name, gaps.front(),
          gaps.size() > 1 ? fmt::format("; opening balances like this: {}", gaps.size()) : "");
    }
  }
}

}  // namespace crossfoot::cli
