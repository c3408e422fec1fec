// The exact state of a set of statistics over groups that are numbered from 0.
#pragma once

#include "group/measure_table.hpp"
#include "statistic/requests.hpp"

namespace crossfoot::detail {

/// Takes batch after batch and merges with others, in the memory of one executor. Statistics that
/// rest on the same sum share it. One thread uses a table at a time.
class group_table {
 public:
  static constexpr std::size_t max_groups = (std::size_t{1} << 31) - 1;
  static constexpr std::size_t max_batch_rows = std::size_t{1} << 30;

  group_table(executor const& on, plan asked);

  [[nodiscard]] std::size_t size() const noexcept { return groups_; }

  /// From now on works through `on`. That and the present executor both run on the host.
  void use_threads_of(executor const& on) noexcept { backend_ = backend_of(on); }

  /// Appends empty groups until there are `groups`, in amortized constant time for each.
  void grow(std::size_t groups);

  /// Adds row i of `columns` to group `ids[i]`. If `ids` has a bitmap, the last group is the null
  /// id. Throws for an id out of range or an invalid value, and the table is then of no more use.
  void add(column_view const& ids, std::span<column_view const> columns);

  /// The same for a resident batch of up to `max_batch_rows` rows.
  void add_batch(id_ref const& ids, std::size_t rows, std::span<column_view const> columns);

  /// Rows are numbered as they come, for errors and for `argmin`. This leaves some numbers out.
  void skip_rows(std::size_t rows) noexcept { rows_ += rows; }

  /// Whether `merge` takes `other`: the same statistics of the same types.
  [[nodiscard]] bool matches(group_table const& other) const;

  /// An empty table that matches this one and every other that does.
  [[nodiscard]] group_table blank(executor const& on) const;

  /// Adds group i of `other` to group `ids[i]` of this table, as rows that follow its own. The ids
  /// are resident, distinct and in range, and the executors may differ. Columns that are one column
  /// here are one in `other` too. To `subtract`, the tables have no extremes.
  void merge(group_table const& other, id_ref const& ids, bool subtract = false);

  /// Gives a decimal128 column a larger scale, with no change to the value of any state. The caller
  /// makes sure that every row added so far has at most 38 digits at that scale, and restates any
  /// request that names its result type.
  void raise_scale(std::size_t column, int scale);

  /// Gives a request another result type, scale or rounding. Its statistic stays the same.
  void restate(std::size_t request, statistic const& what) { plan_.requests[request].what = what; }

  /// One column for each request. Its row i is group `order[i]`, or group i with no `order`.
  /// Throws for the first row that does not fit its type; `name` gets that row.
  [[nodiscard]] std::vector<column> results(std::optional<column_view> const& order = {},
                                            group_namer const& name = {}) const;

  /// The state itself, in the order in which the requests first need each measure.
  [[nodiscard]] std::span<measure_table> measures() noexcept { return measures_; }
  [[nodiscard]] std::span<measure_table const> measures() const noexcept { return measures_; }

 private:
  [[nodiscard]] measure_table const& table_of(measure const& wanted) const;
  void add_sums(id_ref const& ids, std::size_t rows, std::span<column_view const> columns);
  void add_extremes(id_ref const& ids, std::size_t rows, std::span<column_view const> columns);
  void fit_to_terms(std::span<measure_pass> passes, std::span<measure_table* const> tables,
                    std::size_t rows, std::size_t stride);
  /// For the first bad id, or else the first invalid value.
  void throw_for_rows(id_ref const& ids, std::size_t rows,
                      std::span<column_view const> columns) const;

  std::shared_ptr<backend> backend_;
  plan plan_;
  std::vector<measure_table> measures_;
  std::size_t groups_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace crossfoot::detail
