// The rows of `group_kernel`, from columns whose types are known at run time.
//
// The branches on types, nulls and measures are the same for all threads, and each is taken once
// for a tile rather than for a row.
#pragma once

#include <crossfoot/device/group_kernel.cuh>

#include "algorithm/group_pass.hpp"

namespace crossfoot::detail {

static_assert(id_ref::none == no_index);

/// The items of a tile that a measure takes: those with a group and a value.
struct tile_mask {
  bool taken[group_tile::items];

  __device__ __forceinline__ explicit tile_mask(group_tile const& tile) noexcept {
#pragma unroll
    for (int i = 0; i < group_tile::items; ++i) taken[i] = tile.groups[i] != no_index;
  }

  __device__ __forceinline__ void drop_nulls(group_tile const& tile,
                                             bitmap const& validity) noexcept {
    if (!validity.has_nulls()) return;
#pragma unroll
    for (int i = 0; i < group_tile::items; ++i) {
      if (taken[i]) taken[i] = validity.bits(tile.row(i), 1) != 0;
    }
  }
};

/// Loads the items that are taken as `Stored`, marked as read once, and zero for the others.
template <class Stored, class Value, class Convert>
__device__ __forceinline__ void load_items(void const* data, group_tile const& tile,
                                           tile_mask const& mask,
                                           Value (&values)[group_tile::items], Convert convert,
                                           int spacing = 1) noexcept {
  Stored const* const first = static_cast<Stored const*>(data) + tile.row(0) * spacing;
  Stored stored[group_tile::items] = {};
#pragma unroll
  for (int i = 0; i < group_tile::items; ++i) {
    if (mask.taken[i]) stored[i] = __ldcs(first + i * warp_lanes * spacing);
  }
#pragma unroll
  for (int i = 0; i < group_tile::items; ++i) convert(stored[i], values[i]);
}

/// An invalid value sets its flag and stays as it is, because the call then fails anyway.
__device__ __forceinline__ void load_fixed(input_ref const& column, group_tile const& tile,
                                           tile_mask const& mask,
                                           fixed_term (&terms)[group_tile::items],
                                           std::uint32_t& flags) noexcept {
  auto const widen = [](auto stored, fixed_term& term) { term.value = to_wide(stored); };
  if (column.width == 16 && reinterpret_cast<std::uintptr_t>(column.data) % 16 == 0) {
    load_items<ulonglong2>(column.data, tile, mask, terms, [](ulonglong2 limbs, fixed_term& term) {
      term.value = {limbs.x, limbs.y};
    });
  } else if (column.width == 16) {
#pragma unroll
    for (int limb = 0; limb < 2; ++limb) {
      load_items<std::uint64_t>(
          static_cast<std::uint64_t const*>(column.data) + limb, tile, mask, terms,
          [limb](std::uint64_t bits, fixed_term& term) { term.value[limb] = bits; }, 2);
    }
  } else if (column.width == 8) {
    load_items<std::int64_t>(column.data, tile, mask, terms, widen);
  } else {
    load_items<std::int32_t>(column.data, tile, mask, terms, widen);
  }
  valid_range<int128> const range = column.range;
  bool valid = true;
#pragma unroll
  for (fixed_term const& term : terms) valid &= range.holds(to_int128(term.value));
  if (!valid) flags |= met_invalid_value;
}

struct column_rows {
  static constexpr int max_measures = 8;
  static constexpr int items = group_tile::items;

  id_ref ids;
  int count;
  measure_pass measures[max_measures];
  cached_table tables[max_measures];

  __device__ __forceinline__ void load_ids(std::uint32_t first_row, int rows_left,
                                           std::uint32_t (&stored)[items]) const noexcept {
    auto const load_all = [&](auto const* column) {
#pragma unroll
      for (int i = 0; i < items; ++i) {
        stored[i] = group_tile::exists(i, rows_left)
                        ? id_ref::narrow(__ldcs(column + first_row + i * warp_lanes))
                        : no_index;
      }
    };
    if (ids.width == 4) {
      load_all(static_cast<std::uint32_t const*>(ids.data));
    } else {
      load_all(static_cast<std::uint64_t const*>(ids.data));
    }
  }

  __device__ __forceinline__ void find_groups(group_tile& tile, int rows_left,
                                              std::uint32_t const (&stored)[items],
                                              std::uint32_t& flags) const noexcept {
    std::uint32_t highest = 0;
#pragma unroll
    for (int i = 0; i < items; ++i) highest = greater(highest, tile.groups[i] = stored[i]);
    if (highest < ids.limit && !ids.validity.has_nulls()) return;
#pragma unroll
    for (int i = 0; i < items; ++i) {
      if (!group_tile::exists(i, rows_left)) continue;
      tile.groups[i] = ids.group(tile.row(i), stored[i]);
      if (tile.groups[i] == no_index) flags |= met_bad_id;
    }
  }

  __device__ __forceinline__ void add(cache_layout const& layout, group_tile const& tile,
                                      std::uint32_t& flags) const noexcept {
    for (int m = 0; m < count; ++m) {
      measure_pass const& measure = measures[m];
      cached_table const& table = tables[m];
      tile_mask mask{tile};
      mask.drop_nulls(tile, measure.values.validity);
      if (measure.kind == measure_kind::count) {
#pragma unroll
        for (int i = 0; i < items; ++i) {
          if (mask.taken[i]) table.count(tile.groups[i], tile.cells[i]);
        }
        continue;
      }
      fixed_term terms[items];
      load_fixed(measure.values, tile, mask, terms, flags);
      if (measure.kind == measure_kind::abs_sum) {
#pragma unroll
        for (fixed_term& term : terms) term.value = magnitude(term.value);
      }
      table.add_narrowed(layout, tile.groups, tile.cells, terms);
    }
  }

  __device__ void flush(cache_layout const& layout) const noexcept {
    for (int m = 0; m < count; ++m) tables[m].flush(layout);
  }
};

}  // namespace crossfoot::detail
