// Grouped sums on the device.
#include <crossfoot/device/group_kernel.cuh>

#include "algorithm/row_range.hpp"
#include "gpu/gpu_backend.hpp"

namespace crossfoot::detail {
namespace {

/// Columns whose types are known at run time. The branches on them are the same for all threads.
struct column_rows {
  static constexpr int max_measures = 8;
  static constexpr int items = group_tile::items;

  id_ref ids;
  int count;
  measure_pass measures[max_measures];
  cached_table tables[max_measures];

  __device__ __forceinline__ std::uint32_t load_id(std::size_t row) const noexcept {
    return ids.stored(row);
  }

  __device__ __forceinline__ std::uint32_t group(std::size_t row, std::uint32_t id,
                                                 std::uint32_t& flags) const noexcept {
    std::uint32_t const found = ids.group(row, id);
    if (found == id_ref::none) flags |= met_bad_id;
    return found;
  }

  __device__ __forceinline__ void add(cache_layout const& layout, group_tile const& tile,
                                      std::uint32_t& flags) const noexcept {
    for (int m = 0; m < count; ++m) {
      measure_pass const& measure = measures[m];
      bool present[items];
#pragma unroll
      for (int i = 0; i < items; ++i) {
        present[i] = tile.groups[i] != no_index && measure.values.validity[tile.row(i)];
      }
      if (measure.kind == measure_kind::count) {
#pragma unroll
        for (int i = 0; i < items; ++i) {
          if (present[i]) tables[m].count(tile.groups[i], tile.cells[i]);
        }
        continue;
      }
      int128 values[items];
      load_coefficients(measure.values, tile, values);
#pragma unroll
      for (int i = 0; i < items; ++i) {
        if (!present[i]) continue;
        auto term = to_term(values[i], measure.values.range);
        if (measure.kind == measure_kind::abs_sum) term = absolute_if(term, true);
        if (term.kind != special::none) flags |= met_invalid_value;
        tables[m].add(layout, tile.groups[i], tile.cells[i], term);
      }
    }
  }

  __device__ void flush(cache_layout const& layout) const noexcept {
    for (int m = 0; m < count; ++m) tables[m].flush(layout);
  }

  /// Chooses the width once, so that all the loads are in flight together.
  __device__ __forceinline__ static void load_coefficients(input_ref const& column,
                                                           group_tile const& tile,
                                                           int128 (&values)[items]) noexcept {
    auto const load_all = [&](auto read) {
#pragma unroll
      for (int i = 0; i < items; ++i)
        values[i] = tile.groups[i] != no_index ? read(tile.row(i)) : 0;
    };
    if (column.width == 16 && reinterpret_cast<std::uintptr_t>(column.data) % 16 == 0) {
      load_all([&](std::size_t row) {
        ulonglong2 const limbs = __ldcs(static_cast<ulonglong2 const*>(column.data) + row);
        return to_int128(wide<2>{limbs.x, limbs.y});
      });
    } else if (column.width == 16) {
      load_all([&](std::size_t row) { return load_row<int128>(column.data, row); });
    } else if (column.width == 8) {
      load_all([&](std::size_t row) {
        return __ldcs(static_cast<std::int64_t const*>(column.data) + row);
      });
    } else {
      load_all([&](std::size_t row) {
        return __ldcs(static_cast<std::int32_t const*>(column.data) + row);
      });
    }
  }
};

static_assert(id_ref::none == no_index);

}  // namespace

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
