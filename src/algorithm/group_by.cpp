#include <crossfoot/algorithm/group_by.hpp>

#include "algorithm/columns.hpp"
#include "algorithm/group_table.hpp"

#include <algorithm>

namespace crossfoot {
namespace {

column const& column_at(char const* operation, std::vector<column> const& columns,
                        std::size_t index) {
  if (index < columns.size()) return columns[index];
  detail::throw_bad_argument(operation, "there is no column " + std::to_string(index) + " among " +
                                            std::to_string(columns.size()));
}

bool same_rows(column_view const& a, column_view const& b) {
  return a.data() == b.data() && a.size() == b.size() && a.type() == b.type() &&
         a.validity() == b.validity() && a.offset() == b.offset();
}

}  // namespace

column const& grouped::key(std::size_t index) const { return column_at("key", keys_, index); }

column const& grouped::result(std::size_t index) const {
  return column_at("result", results_, index);
}

grouped group_by(executor const& on, dense_ids const& keys,
                 std::vector<aggregate> const& aggregates) {
  detail::backend& backend = *detail::backend_of(on);
  std::vector<column_view> columns;
  std::vector<type> types;
  std::vector<detail::request> requests;
  for (aggregate const& asked : aggregates) {
    auto const found = std::ranges::find_if(
        columns, [&](column_view const& known) { return same_rows(known, asked.values); });
    requests.push_back({asked.what, static_cast<std::size_t>(found - columns.begin())});
    if (found != columns.end()) continue;
    columns.push_back(asked.values);
    types.push_back(asked.values.type());
  }

  column_view ids = keys.ids;
  bool has_null = false;
  if (ids.validity() != nullptr) {
    detail::for_each_batch(backend, {&ids, 1},
                           [&](std::span<column_view const> batch, std::size_t) {
                             detail::find_null const job{detail::input_ref{batch.front()}.validity};
                             has_null = has_null || backend.run(job, batch.front().size());
                           });
    if (!has_null) ids = detail::without_nulls(ids);
  }

  detail::group_table table{on, "group_by", types, requests};
  table.grow(keys.groups);
  table.grow(keys.groups + (has_null ? 1 : 0));
  table.add(ids, columns);
  column indices = detail::column_access::make(backend, table.size(), ids.type(), has_null);
  backend.run(detail::write_indices{detail::column_access::output(indices), keys.groups},
              indices.size());
  return {{indices}, table.results()};
}

}  // namespace crossfoot
