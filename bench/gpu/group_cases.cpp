#include "suite.hpp"

#include <map>

namespace crossfoot::bench {
namespace {

void compare_dense(suite& cases, column_view const& values, int groups) {
  auto const ids = random_ids(cases.rows, groups);
  auto const ours = [&] {
    return group_by(cases.device, dense_ids(ids, groups), {{values, stat::sum}});
  };
  cases.compare(ours, "atomicAdd of double",
                atomic_group_sum(ids, amounts<double>(cases.rows), groups));
  cases.verify(ours(), group_by(cases.host, dense_ids(cases.on_host(ids), groups),
                                {{cases.on_host(values), stat::sum}}));
}

}  // namespace

void add_groups(suite& cases) {
  std::map<int, std::string> const sizes{{1000, "1k"}, {1'000'000, "1m"}, {16'000'000, "16m"}};
  for (auto const& size : sizes) {
    cases.add("group_dense_decimal128_" + size.second,
              [&] { compare_dense(cases, as_decimals(amounts<int128>(cases.rows)), size.first); });
  }
}

}  // namespace crossfoot::bench
