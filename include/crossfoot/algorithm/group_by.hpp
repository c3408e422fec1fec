// Statistics for each group of rows.
#pragma once

#include <crossfoot/algorithm/column.hpp>
#include <crossfoot/algorithm/statistic.hpp>

namespace crossfoot {

/// Integer keys that are known to lie in [0, groups), such as the codes of a dictionary.
struct dense_ids {
  dense_ids(column_view const& ids, std::size_t groups) : ids{ids}, groups{groups} {}

  column_view ids;
  std::size_t groups;  ///< Below 2^31.
};

/// One row for each group, sorted by key, with a null key last.
class grouped {
 public:
  grouped(std::vector<column> keys, std::vector<column> results)
      : keys_{std::move(keys)}, results_{std::move(results)} {}

  [[nodiscard]] std::size_t size() const noexcept { return keys_.front().size(); }

  // In the order of the call's arguments. These throw if there is no such column.
  [[nodiscard]] column const& key(std::size_t index) const;
  [[nodiscard]] column const& result(std::size_t index) const;

 private:
  std::vector<column> keys_;
  std::vector<column> results_;
};

/// Returns the aggregates of every id in [0, keys.groups), also of those that no row has, and of
/// the null id if a row has it.
///
/// Waits. Throws if the lengths differ, if an id is out of range or a value invalid, naming the
/// first such row, or if a result does not fit its type, naming the first such group.
[[nodiscard]] grouped group_by(executor const& on, dense_ids const& keys,
                               std::vector<aggregate> const& aggregates);

}  // namespace crossfoot
