// The exact state of a set of statistics over groups that are numbered from 0.
#pragma once

#include <crossfoot/algorithm/column.hpp>
#include <crossfoot/algorithm/statistic.hpp>

#include "algorithm/measure_table.hpp"

#include <functional>
#include <span>

namespace crossfoot::detail {

/// A statistic of one of the columns that each batch brings.
struct request {
  statistic what;
  std::size_t column = 0;
};

/// Names a group in an error: "group 17", or its key.
using group_namer = std::function<std::string(std::size_t group)>;

/// Takes batch after batch and merges with others, in the memory of one executor. Statistics that
/// rest on the same sum share it. One thread uses a table at a time.
class group_table {
 public:
  static constexpr std::size_t max_groups = (std::size_t{1} << 31) - 1;

  /// Throws if a request does not suit its column. Errors begin with `operation`.
  group_table(executor const& on, std::string operation, std::vector<type> columns,
              std::vector<request> requests);

  [[nodiscard]] std::size_t size() const noexcept { return groups_; }

  /// Appends empty groups until there are `groups`, in amortized constant time for each.
  void grow(std::size_t groups);

  /// Adds row i of `columns` to group `ids[i]`. If `ids` has a bitmap, the last group is the null
  /// id. Throws for an id out of range or an invalid value, and the table is then of no more use.
  void add(column_view const& ids, std::span<column_view const> columns);

  /// Adds group i of `other` to group `ids[i]` of this table. The tables have the same types and
  /// requests but may have different executors; `ids` are distinct and in range.
  void merge(group_table const& other, column_view const& ids);

  /// Gives a decimal128 column a larger scale, with no change to the value of any state. The caller
  /// makes sure that every row added so far has at most 38 digits at that scale.
  void raise_scale(std::size_t column, int scale);

  /// One column for each request. Its row i is group `order[i]`, or group i with no `order`.
  /// Throws for the first row that does not fit its type; `name` gets that row.
  [[nodiscard]] std::vector<column> results(std::optional<column_view> const& order = {},
                                            group_namer const& name = {}) const;

 private:
  /// The measures that a request reads, as indices into `measures_`.
  struct plan {
    request asked;
    std::size_t total = 0;
  };

  std::size_t measure_for(measure const& wanted);
  [[nodiscard]] type result_type(request const& asked) const;
  void add_batch(column_view const& ids, std::span<column_view const> columns,
                 std::size_t first_row);
  [[nodiscard]] column result(plan const& planned, std::optional<column_view> const& order,
                              group_namer const& name) const;

  std::shared_ptr<backend> backend_;
  std::string operation_;
  std::vector<type> columns_;
  std::vector<plan> plans_;
  std::vector<measure_table> measures_;
  std::size_t groups_ = 0;
};

}  // namespace crossfoot::detail
