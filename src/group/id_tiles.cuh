// The part of a `group_kernel`'s rows that reads their groups from a column of ids.
#pragma once

#include <crossfoot/device/detail/group_kernel.cuh>

#include "group/group_pass.hpp"

namespace crossfoot::detail {

static_assert(id_ref::none == no_index);

struct id_tiles {
  static constexpr int items = group_tile::items;

  id_ref ids;  ///< Any but runs.

  __device__ __forceinline__ void start() const noexcept {}

  __device__ __forceinline__ void load_ids(std::uint32_t first_row, int rows_left,
                                           std::uint32_t (&stored)[items]) const noexcept {
    auto const load_all = [&](auto read) {
#pragma unroll
      for (int i = 0; i < items; ++i)
        stored[i] = group_tile::exists(i, rows_left) ? read(i * warp_lanes) : no_index;
    };
    auto const load_from = [&](auto const* column) {
      load_all([first = column + first_row](unsigned step) {
        return id_ref::narrow(__ldcs(first + step));
      });
    };
    if (ids.width == 4) {
      load_from(static_cast<std::uint32_t const*>(ids.data));
    } else if (ids.width == 2) {
      load_from(static_cast<std::uint16_t const*>(ids.data));
    } else if (ids.width == 8) {
      load_from(static_cast<std::uint64_t const*>(ids.data));
    } else {
      load_all([&](unsigned step) { return (ids.first + first_row + step) % ids.limit; });
    }
  }

  /// Holding the next ids in registers instead would spill them. The lanes cover the warp's rows.
  __device__ __forceinline__ void prefetch_ids(std::uint32_t first_row,
                                               int rows_left) const noexcept {
    unsigned const further = (items - 1) * lane_index();
    if (ids.width == 0 || static_cast<int>(further) >= rows_left) return;
    asm("prefetch.global.L1 [%0];"
        :
        : "l"(static_cast<char const*>(ids.data) + std::size_t{first_row + further} * ids.width));
  }

  __device__ __forceinline__ void find_groups(group_tile& tile, int rows_left,
                                              std::uint32_t& flags) const noexcept {
    std::uint32_t stored[items];
    load_ids(tile.first_row, rows_left, stored);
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

  template <class Use>
  __device__ __forceinline__ void read(std::uint32_t first_row, int rows_left, std::uint32_t& flags,
                                       Use const& use) const noexcept {
    group_tile tile;
    tile.first_row = first_row;
    find_groups(tile, rows_left, flags);
    use(tile);
  }
};

}  // namespace crossfoot::detail
