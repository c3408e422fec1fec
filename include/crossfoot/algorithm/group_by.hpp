// Statistics for each group of rows.
//
// Keys are integers of 32 or 64 bits, and may be null. Every call waits. It throws if the lengths
// differ; if an id is out of range or a value invalid, naming the first such row; or if a result
// does not fit its type, naming the first such group.
#pragma once

#include <crossfoot/algorithm/column.hpp>
#include <crossfoot/algorithm/statistic.hpp>

namespace crossfoot {
namespace detail {
struct grouped_access;
class keyed_table;
}  // namespace detail

/// Integer keys that are known to lie in [0, groups), such as the codes of a dictionary.
struct dense_ids {
  dense_ids(column_view const& ids, std::size_t groups) : ids{ids}, groups{groups} {}

  column_view ids;
  std::size_t groups;  ///< Below 2^31.
};

/// Whether a call also returns each row's group, which takes 4 bytes a row.
enum class row_ids : bool { drop, keep };

/// One row for each group.
class grouped {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return keys_.front().size(); }

  // In the order of the call's arguments. These throw if there is no such column.
  [[nodiscard]] column const& key(std::size_t index) const;
  [[nodiscard]] column const& result(std::size_t index) const;

  /// For each input row, the row of its group, as int32. Throws unless the call had
  /// `row_ids::keep`.
  [[nodiscard]] column const& ids() const;

 private:
  friend detail::grouped_access;
  grouped() = default;

  std::vector<column> keys_;
  std::vector<column> results_;
  std::optional<column> ids_;
};

/// A group for each distinct row of `keys`, sorted by them in turn, with nulls last.
[[nodiscard]] grouped group_by(executor const& on, std::vector<column_view> const& keys,
                               std::vector<aggregate> const& aggregates,
                               row_ids ids = row_ids::drop);

/// A group for every id in [0, keys.groups), also for those that no row has, and a last one for the
/// null id if a row has it.
[[nodiscard]] grouped group_by(executor const& on, dense_ids const& keys,
                               std::vector<aggregate> const& aggregates,
                               row_ids ids = row_ids::drop);

/// A group for each run of consecutive rows with equal keys, in input order. Nulls equal each
/// other.
[[nodiscard]] grouped reduce_by_key(executor const& on, std::vector<column_view> const& keys,
                                    std::vector<aggregate> const& aggregates,
                                    row_ids ids = row_ids::drop);

/// Row i is `values[ids[i]]`, or null if that id is. With `grouped::ids`, it writes each group's
/// result to the group's rows.
[[nodiscard]] column broadcast(executor const& on, column_view const& values,
                               column_view const& ids);

/// `group_by` over batch after batch, in memory that grows with the groups and not with the rows.
///
/// One thread uses a state at a time. A batch or a state that is refused leaves it as it was, but
/// if memory runs out while its groups are being entered, every later call throws too.
class grouped_state {
 public:
  explicit grouped_state(executor const& on);
  grouped_state(grouped_state&&) noexcept;
  grouped_state& operator=(grouped_state&&) noexcept;
  ~grouped_state();

  /// Every batch has the types and statistics of the first. For `argmin` and `argmax`, its rows
  /// follow those that came before.
  void add(std::vector<column_view> const& keys, std::vector<aggregate> const& aggregates);

  /// Adds the batches that `other`, on any executor, has taken.
  void merge(grouped_state const& other);

  /// What `group_by` gives for all rows so far. Throws if there has been no batch.
  [[nodiscard]] grouped result() const;

 private:
  void absorb(detail::keyed_table const& other);

  executor on_;
  std::unique_ptr<detail::keyed_table> table_;
};

}  // namespace crossfoot
