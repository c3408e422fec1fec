// The walk of rows with group ids, and the choice of how to cache their groups.
#pragma once

#include <crossfoot/device/detail/group_cache.cuh>
#include <crossfoot/device/detail/launch.hpp>

#include <bit>
#include <span>

namespace crossfoot::detail {

/// The most threads in a block. A `Rows` that needs more registers specializes this to fewer.
template <class Rows>
inline constexpr int group_threads = 1024;

/// A thread's rows of a tile, and where each goes.
struct group_tile {
  static constexpr int items = 4;

  std::uint32_t first_row;
  std::uint32_t groups[items];  ///< `no_index` for a row to leave out.
  std::uint32_t cells[items];

  [[nodiscard]] __device__ __forceinline__ std::size_t row(int item) const noexcept {
    return std::size_t{first_row} + item * warp_lanes;
  }

  /// Whether an item lies within the `rows_left` rows that start at the thread's first.
  [[nodiscard]] __device__ __forceinline__ static bool exists(int item, int rows_left) noexcept {
    return item * static_cast<int>(warp_lanes) < rows_left;
  }
};

/// Rows [0, rows), of which only those of groups [first_group, first_group + groups) are added.
struct group_range {
  std::uint32_t rows;  ///< At most 2^30.
  std::uint32_t first_group;
  std::uint32_t groups;
};

/// Any one-dimensional launch of whole warps works. A whole warp calls these members of `Rows`:
/// - `start()` comes before a barrier;
/// - `read(first_row, rows_left, flags, use)` calls `use` with a `group_tile` of those rows, whose
///   `groups` are set, or with several if a row has several groups;
/// - `prefetch_ids(first_row, rows_left)` brings the next tile's ids nearer;
/// - `add(layout, tile, flags)` adds the tile to each of its `cached_table`s;
/// - `flush(layout)` flushes those.
///
/// The flags that they set are or-ed into `*report`.
template <class Rows>
__global__ void CROSSFOOT_LAUNCH_BOUNDS(group_threads<Rows>)
    group_kernel(__grid_constant__ Rows const rows, cache_layout layout, group_range range,
                 std::uint64_t* report) {
  std::uint32_t const step = gridDim.x * blockDim.x * group_tile::items;
  std::uint32_t warp_row =
      (blockIdx.x * blockDim.x + warp_index() * warp_lanes) * group_tile::items;
  auto const rows_left = [&](std::uint32_t from) { return static_cast<int>(range.rows - from); };

  // Empty the cache.
  layout.clear();
  rows.start();
  __syncthreads();

  // For each tile: find the group of each row, then its cell in the cache, and add it.
  std::uint32_t flags = 0;
  for (; warp_row < range.rows; warp_row += step) {
    std::uint32_t const first_row = warp_row + lane_index();
    rows.read(first_row, rows_left(first_row), flags, [&](auto& tile) {
#pragma unroll
      for (std::uint32_t& group : tile.groups) {
        if (group - range.first_group >= range.groups) group = no_index;
      }
      rows.prefetch_ids(first_row + step, rows_left(first_row + step));
      layout.find_cells(tile.groups, tile.cells);
      rows.add(layout, tile, flags);
    });
  }

  // Move the cache to the table.
  __syncthreads();
  rows.flush(layout);
  if (flags != 0) atomic_or(report, flags);
}

/// Shares a block's memory among `tables`, whose digit counts are those wished for, and sets their
/// offsets. With `may_hold_all`, every group gets a slot if there is room.
inline cache_layout plan_cache(launcher const& on, std::span<cached_table> tables,
                               std::size_t groups, bool may_hold_all) {
  // Sizes are in words of 32 bits. Shared memory is taken from L1, which must still hold the loads
  // in flight, so a cache that gains little from more keeps to 48 KiB. One that only catches the
  // frequent groups among many gets 256 slots, or 12 KiB if that is more.
  constexpr std::size_t modest_words = 12 << 10, least_words = 3 << 10, least_slots = 256;
  std::size_t const most = on.shared_bytes() / 1024 * 256;
  std::size_t const modest = lesser(most, +modest_words);
  std::size_t digits = 0;
  for (cached_table const& table : tables) digits += table.digit_count;
  digits = greater<std::size_t>(digits, 1);

  cache_layout layout{};
  if (may_hold_all && groups * digits <= most) {
    layout.slots = static_cast<std::uint32_t>(greater<std::size_t>(groups, 1));
    // Copies take more than the modest size only if every lane can then have its own.
    std::size_t const room =
        (groups * digits * warp_lanes <= most / 2 ? most : modest) / (layout.slots * digits);
    layout.copies = std::bit_floor(
        static_cast<std::uint32_t>(lesser<std::size_t>(greater<std::size_t>(room, 1), warp_lanes)));
  } else {
    // A cache that can hold a quarter of the groups is worth the rest of L1.
    std::size_t const room = groups * digits <= 4 * most
                                 ? most
                                 : lesser(modest, greater(digits * least_slots, +least_words));
    layout = {static_cast<std::uint32_t>(greater<std::size_t>(room / (digits + 1), 1)), 1, true, 0};
  }
  layout.words = layout.tags();
  for (cached_table& table : tables) {
    table.offset = layout.words;
    layout.words += table.digit_count * layout.cells();
  }
  return layout;
}

template <class Rows>
void launch_groups(launcher const& on, Rows const& rows, cache_layout const& layout,
                   group_range const& range, std::uint64_t* report) {
  auto* const kernel = group_kernel<Rows>;
  unsigned const threads = on.threads(group_threads<Rows>);
  // A block should have more rows to add than words to clear and flush.
  std::size_t const block_rows =
      greater<std::size_t>(threads * group_tile::items, layout.words / 2);
  std::size_t const shared = divide_up<std::size_t>(layout.words, 256) * 1024;
  on.launch(kernel,
            on.fill_device(kernel, divide_up<std::size_t>(range.rows, block_rows), threads, shared),
            rows, layout, range, report);
}

}  // namespace crossfoot::detail
