// The rows of `group_kernel`, from a function that gives each row's group and value.
#pragma once

#include <crossfoot/device/detail/group_kernel.cuh>
#include <crossfoot/device/group_sums.cuh>

namespace crossfoot::detail {

/// The most groups of one row. A launch has so few rows that its counts stay below 2^31.
inline constexpr int max_row_groups = 16;
inline constexpr std::size_t computed_launch_rows = (std::size_t{1} << 30) / max_row_groups;

/// An array of pairs. An array of two integers is itself a pair.
template <class Result>
concept several_groups = requires(Result const& result) {
  requires std::is_class_v<std::remove_cvref_t<decltype(result[0])>>;
};

/// An array of numbers that cannot be a pair.
template <class Result>
concept lacks_groups = requires(Result const& result) {
  requires !several_groups<Result> && sizeof result != 2 * sizeof result[0];
};

template <class T, class Function>
struct computed_rows {
  using term_type = term_t<typename element<T>::storage>;
  static constexpr int items = group_tile::items;
  /// The cached digits that would take any term.
  static constexpr int all_digits =
      term_type::max_position / 32 + digits_touched<std::uint32_t, term_type>;

  struct tile_type : group_tile {
    term_type terms[items];
  };

  Function row_of;
  std::size_t first_row;
  accumulator_table<T> table;
  cached_table counts;
  cached_table sums;

  __device__ __forceinline__ void start() const noexcept {
    if (!term_type::floating || threadIdx.x != 0) return;
    block_sums() = sums;
    block_sums().first_digit = -1;
  }

  template <class Use>
  __device__ __forceinline__ void read(std::uint32_t first, int rows_left, std::uint32_t&,
                                       Use const& use) const {
    tile_type tile;
    tile.first_row = first;
    auto const fill = [&](auto const& pair_of) {
#pragma unroll
      for (int i = 0; i < items; ++i) {
        tile.groups[i] = no_index;
        tile.terms[i] = {};
        if (!group_tile::exists(i, rows_left)) continue;
        auto const [group, value] = pair_of(i);
        if (!table.admits(group)) continue;
        tile.groups[i] = static_cast<std::uint32_t>(group);
        tile.terms[i] = term_of(exactly<T>(value));
      }
      use(tile);
    };
    using result = std::remove_cvref_t<decltype(row_of(first_row))>;
    static_assert(!lacks_groups<result>,
                  "crossfoot: each value needs its group, so return an array of pairs");
    if constexpr (!several_groups<result>) {
      fill([&](int i) { return row_of(first_row + tile.row(i)); });
    } else {
      // These loops stay rolled, so that the function and the additions are compiled once.
      result results[items];
      constexpr int count = sizeof(result) / sizeof results[0][0];
      static_assert(count <= max_row_groups, "crossfoot: a row adds to at most 16 groups");
#pragma unroll 1
      for (int i = 0; i < items && group_tile::exists(i, rows_left); ++i)
        results[i] = row_of(first_row + tile.row(i));
#pragma unroll 1
      for (int part = 0; part < count; ++part) fill([&](int i) { return results[i][part]; });
    }
  }

  __device__ __forceinline__ void prefetch_ids(std::uint32_t, int) const noexcept {}

  __device__ __forceinline__ void add(cache_layout const& layout, tile_type const& tile,
                                      std::uint32_t&) const noexcept {
    if (table.compact) {
#pragma unroll
      for (int i = 0; i < items; ++i) {
        __syncwarp();
        if (tile.groups[i] != no_index) add_uncached(table, tile.groups[i], tile.terms[i]);
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < items; ++i) {
      if (tile.groups[i] != no_index) counts.count(tile.groups[i], tile.cells[i]);
      auto const kind = static_cast<std::size_t>(tile.terms[i].kind);
      if (kind != 0)
        atomic_add_word{}(table.fields() + kind * table.groups + tile.groups[i], std::uint64_t{1});
    }
    if constexpr (!term_type::floating) {
      sums.add_narrowed(layout, tile.groups, tile.cells, tile.terms);
    } else if (place_window(tile)) {
      block_sums().template add<term_type::bits>(layout, tile.groups, tile.cells, tile.terms);
    }
  }

  __device__ void flush(cache_layout const& layout) const noexcept {
    counts.flush(layout);
    (term_type::floating ? block_sums() : sums).flush(layout);
  }

 private:
  /// A cache flushes to a `digit_table`, which the compact form is not.
  __device__ __noinline__ static void add_uncached(accumulator_table<T> table, std::uint32_t group,
                                                   term_type x) noexcept {
    table.add(group, x);
  }

  /// `sums`, with the digits that this block caches.
  __device__ __forceinline__ static cached_table& block_sums() noexcept {
    __shared__ std::uint64_t bytes[sizeof(cached_table) / sizeof(std::uint64_t)];
    return *reinterpret_cast<cached_table*>(bytes);
  }

  /// The first warp with a term that is not zero places the block's digits a little above its
  /// largest. Returns false while there has been none.
  __device__ __forceinline__ bool place_window(tile_type const& tile) const noexcept {
    int* const first_digit = &block_sums().first_digit;
    if (__all_sync(all_lanes, peek(first_digit) >= 0)) return true;
    int highest = -1;
#pragma unroll
    for (term_type const& term : tile.terms)
      highest = greater(highest, is_zero(term.value) ? -1 : term.position);
    highest = warp_greatest(highest);
    if (highest < 0) return false;
    // Eight binades above the largest so far leave room for the slightly larger terms to come.
    int const top = (highest + 8) / 32 + digits_touched<std::uint32_t, term_type>;
    atomicCAS(first_digit, -1, greater(lesser(top, all_digits) - sums.digit_count, 0));
    return true;
  }
};

template <class T, class Function>
void launch_computed_rows(launcher& on, std::size_t rows, Function const& row_of,
                          accumulator_table<T> const& table) {
  using computed = computed_rows<T, Function>;
  constexpr bool floating = computed::term_type::floating;
  on.fit_to(group_kernel<computed>);
  cached_table tables[] = {
      {{table.fields(), nullptr, table.groups, {0, 1}}, 0, 1, 0, {}},
      {{table.fields() + 4 * table.groups, nullptr, table.groups, {0, table.word_count}},
       0,
       0,
       0,
       {}}};
  // The most digits with which every group has a slot. A term outside them goes to the table.
  cache_layout layout{};
  for (int const digits : {computed::all_digits + 1, floating ? 12 : 3, floating ? 5 : 2}) {
    tables[1].digit_count = lesser(digits, computed::all_digits + (floating ? 0 : 1));
    layout = plan_cache(on, tables, table.groups, true);
    if (!layout.tagged) break;
  }
  if (table.compact) layout = {0, 1, false, 0};
  for (std::size_t first = 0; first < rows; first += computed_launch_rows) {
    group_range const range{static_cast<std::uint32_t>(lesser(rows - first, +computed_launch_rows)),
                            0, static_cast<std::uint32_t>(table.groups)};
    launch_groups(on, computed{row_of, first, table, tables[0], tables[1]}, layout, range, nullptr);
  }
}

}  // namespace crossfoot::detail
