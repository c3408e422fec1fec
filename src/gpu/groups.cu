// Grouped sums on the device.
#include "algorithm/row_range.hpp"
#include "gpu/column_rows.cuh"
#include "gpu/gpu_backend.hpp"

namespace crossfoot::detail {
namespace {}  // namespace

pass_report gpu_backend::add_to_groups(group_pass const& pass) {
  auto const scope = enter();
  pass_report report = 0;
  buffer const flags = allocate_filled(sizeof report);
  std::size_t first = 0;
  do {
    column_rows rows{pass.ids,
                     static_cast<int>(std::min<std::size_t>(pass.measures.size() - first,
                                                            column_rows::max_measures)),
                     {},
                     {}};
    for (int m = 0; m < rows.count; ++m) {
      rows.measures[m] = pass.measures[first + m];
      rows.tables[m] = {rows.measures[m].table, 0,
                        rows.measures[m].kind == measure_kind::count ? 1 : 5, 0};
    }
    bool const may_hold_all = tuned.strategy <= group_strategy::local;
    cache_layout const layout = plan_cache(
        device_, {rows.tables, static_cast<std::size_t>(rows.count)}, pass.groups, may_hold_all);
    std::size_t const wanted =
        divide_up<std::size_t>(pass.groups * 8 * rows.count, device_.l2_bytes() / 2);
    int const parts = tuned.strategy == group_strategy::partitioned
                          ? 3
                          : static_cast<int>(wanted > 8 || wanted == 0 ? 1 : wanted);
    for (int part = 0; part < parts; ++part) {
      row_range const groups = row_range{0, pass.groups}.part(part, parts);
      launch_groups(
          device_, rows, layout,
          {static_cast<std::uint32_t>(pass.rows), static_cast<std::uint32_t>(groups.first),
           static_cast<std::uint32_t>(groups.size())},
          static_cast<std::uint64_t*>(flags.get()));
    }
    first += rows.count;
  } while (first < pass.measures.size());
  copy_out(&report, flags.get(), sizeof report);
  return report;
}

}  // namespace crossfoot::detail
