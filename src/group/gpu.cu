// Grouped sums on the device, and the choice of strategy.
//
// - Groups that all fit in shared memory add there.
// - With more, a block caches those it meets first, and the rest add in L2.
// - Where they would not stay in L2, each of a few passes over the ids takes a range of them.
#include "group/column_rows.cuh"
#include "group/extreme_jobs.hpp"
#include "group/jobs.hpp"
#include "runtime/gpu_run.cuh"

#include <algorithm>
#include <vector>

namespace crossfoot::detail {
namespace {

/// Adds a `spill_table` to its table.
struct fold_spill {
  cached_table cache;

  __device__ void operator()(std::size_t place) const noexcept {
    spill_table const& spill = cache.spill;
    auto const add = [&](std::int64_t value, int digit) {
      std::size_t const group = spill.first_group + place;
      int const position = 32 * (cache.first_digit + digit);
      // A term touches one word of the table where a shifted value touches two.
      if (position == 0 && cache.table.specials == nullptr)
        return cache.table.add(group, fixed_term{to_wide(value)}, plain_add{});
      cache.table.add_at(group, value, position, plain_add{});
    };
    if (spill.pair_base >= 0) {
      return spill.pairs()[place].read([&](std::int64_t value, int above) {
        cache.table.add_at(spill.first_group + place, value, spill.pair_base + above, plain_add{});
      });
    }
    if (spill.compact != 0) {
      std::int64_t const carries = spill.carries(*spill.carry_word(place), place);
      return add(static_cast<std::int32_t>(spill.compact_words()[place]) + (carries << 32), 0);
    }
    for (std::uint32_t digit = 0; digit < spill.width; ++digit)
      add(spill.words[place * spill.width + digit], digit);
  }
};

/// The digits that the typical terms of a measure touch.
cached_table typical_digits(measure_pass const& measure) {
  term_sizes const sizes = measure.typical;
  bool const product = measure.kind == measure_kind::product;
  cached_table cache{measure.table, 0, 1, 0, {}};
  if (measure.floating()) {
    int const touched = product ? digits_touched<std::uint32_t, float_product>
                                : digits_touched<std::uint32_t, float_term>;
    cache.first_digit = sizes.lowest / 32;
    cache.digit_count = sizes.empty() ? 0 : sizes.highest / 32 - cache.first_digit + touched;
  } else if (measure.kind != measure_kind::count) {
    int const bits = sizes.empty() ? 255 : sizes.highest;
    cache.digit_count = bits <= 32 ? 1 : bits <= 64 ? 2 : product ? 8 : 4;
  }
  return cache;
}

/// The base of pairs that take the typical terms of a measure, or -1 if none does.
int pair_base(measure_pass const& measure) {
  term_sizes const sizes = measure.typical;
  if (!measure.floating() || sizes.empty()) return -1;
  int const spare = spill_table::pair::span<float_term> - (sizes.highest - sizes.lowest);
  // A sample misses more small values than large ones.
  return spare < 0 ? -1 : std::max(sizes.lowest - spare * 2 / 3, 64 * measure.table.window.first);
}

/// Also sets the digits and spill widths of `list`. Returns the words for each group that L2 holds.
std::size_t plan_tables(gpu_backend const& on, measure_list& list, group_pass const& pass,
                        cache_layout& layout) {
  std::span<cached_table> const tables{list.tables, static_cast<std::size_t>(list.count)};
  bool const may_hold_all = on.tuned.strategy <= group_strategy::local;
  // Fixed-point terms get digits for their carries, and for outliers, if there is room.
  for (int const spare : {4, 1, 0}) {
    for (int m = 0; m < list.count; ++m) {
      tables[m] = typical_digits(list.measures[m]);
      if (list.measures[m].floating() || list.measures[m].kind == measure_kind::count) continue;
      tables[m].digit_count =
          std::min(tables[m].digit_count + spare, 2 * tables[m].table.window.count - 1);
    }
    layout = plan_cache(on.device(), tables, pass.groups, may_hold_all);
    if (!layout.tagged) return 0;
  }
  std::size_t words = 0;
  for (int m = 0; m < list.count; ++m) {
    measure_pass const& measure = list.measures[m];
    auto const digits = static_cast<std::uint32_t>(tables[m].digit_count);
    int const base = list.has_products() ? -1 : pair_base(measure);
    std::uint32_t const width = base >= 0 ? 2 : digits <= 2 ? digits : divide_up(digits, 4U) * 4;
    // A spill table must be cleared and folded, which takes some rows for each word to pay for.
    bool const pays =
        pass.groups * width <= pass.rows || (!may_hold_all && pass.groups * width < no_index);
    if (measure.kind != measure_kind::count && width <= 8 && pays)
      tables[m].spill = {.width = width, .pair_base = base};
    words += width;
    if (!measure.floating() && measure.kind != measure_kind::count) ++tables[m].digit_count;
  }
  layout = plan_cache(on.device(), tables, pass.groups, false);
  return words;
}

void add_list(gpu_backend& on, measure_list& list, group_pass const& pass, bool floating,
              std::uint64_t* report) {
  cache_layout layout{};
  std::size_t bytes = plan_tables(on, list, pass, layout) * pass.groups * sizeof(std::uint64_t);
  std::size_t const room = on.device().l2_bytes() * tune::l2_percent_for_groups / 100;
  bool const forced = on.tuned.strategy == group_strategy::partitioned;
  bool const crowded = bytes > room || forced;
  std::span<cached_table> const tables{list.tables, static_cast<std::size_t>(list.count)};
  // A compact spill table has 5 bytes for each group, in place of 8.
  for (cached_table const& table : tables)
    bytes -= crowded && table.spill.width == 1 ? 3 * pass.groups : 0;
  std::size_t const wanted = divide_up(bytes, room);
  int const parts = forced                                           ? 3
                    : wanted == 0 || wanted > tune::max_group_passes ? 1
                                                                     : static_cast<int>(wanted);

  for (int part = 0; part < parts; ++part) {
    row_range const groups = row_range{0, pass.groups}.part(part, parts);
    group_range const range{static_cast<std::uint32_t>(pass.rows),
                            static_cast<std::uint32_t>(groups.first),
                            static_cast<std::uint32_t>(groups.size())};
    std::vector<buffer_of<std::uint64_t>> spills;
    for (cached_table& table : tables) {
      spills.push_back(on.make_filled<std::uint64_t>(groups.size() * table.spill.width));
      table.spill = {spills.back().get(), table.spill.width, range.first_group,
                     crowded && table.spill.width == 1 ? range.groups : 0, table.spill.pair_base};
    }
    (floating ? launch_measures<float_term> : launch_measures<fixed_term>)(on.device(), list,
                                                                           layout, range, report);
    for (cached_table const& table : tables) {
      if (table.spill.width != 0) launch_job(on, fold_spill{table}, groups.size());
    }
  }
}

/// The rows of `group_kernel` for an extreme whose groups have bounds. Nothing is cached.
struct bounded_extremes : id_tiles {
  offer_extremes offers;

  __device__ __forceinline__ void add(cache_layout const&, group_tile const& tile,
                                      std::uint32_t& flags) const noexcept {
    tile_rows rows{tile.first_row, {}};
#pragma unroll
    for (int i = 0; i < items; ++i) rows.taken[i] = tile.groups[i] != no_index;
    rows.drop_nulls(offers.values.validity);
    int128 bounds[items];
#pragma unroll
    for (int i = 0; i < items; ++i) bounds[i] = offers.bounds[rows.taken[i] ? tile.groups[i] : 0];
    fixed_term values[items];  // For floats, their bits.
    rows.load(offers.values, values, flags);
#pragma unroll
    for (int i = 0; i < items; ++i) {
      if (rows.taken[i] && offers.order.key(to_int128(values[i].value)) <= bounds[i])
        offer({values[i].value, rows.row(i) + 1}, tile.groups[i]);
    }
  }

  __device__ void flush(cache_layout const&) const noexcept {}

  __device__ __noinline__ void offer(extreme_row mine, std::uint32_t group) const noexcept {
    offers.offer(mine, offers.best + group);
  }
};

}  // namespace

/// With bounds, few rows get as far as an offer, so all may be read in order, as for a sum. A
/// failure names no row.
std::optional<job_failure> launch_job(gpu_backend& on, offer_extremes const& job,
                                      std::size_t count) {
  if (job.bounds == nullptr || job.ids.kind == id_ref::source::runs || job.values.zero_extend)
    return launch_job(on, job, count, job_threads);
  auto const report = on.make_filled<pass_report>(1);
  launch_groups(on.device(), bounded_extremes{{job.ids}, job}, {0, 1, false, 0},
                {static_cast<std::uint32_t>(job.rows), 0, no_index}, report.get());
  if (on.fetch(report.get()) == 0) return {};
  return job_failure{0, errc::invalid_value};
}

pass_report add_to_groups(gpu_backend& on, group_pass const& pass) {
  auto const scope = on.enter();
  auto const report = on.make_filled<pass_report>(1);
  pass_report* const flags = report.get();
  if (pass.ids.kind == id_ref::source::runs) {
    for (measure_pass const& measure : pass.measures) add_to_runs(on, pass, measure, flags);
  } else {
    // Counts join the floats if there are any. With no measure, a launch still checks the ids.
    bool const any_floats = std::ranges::any_of(pass.measures, &measure_pass::floating);
    for (bool const floating : {false, true}) {
      measure_list list{{pass.ids}, 0, {}, {}};
      for (measure_pass const& measure : pass.measures) {
        if (floating != (measure.kind == measure_kind::count ? any_floats : measure.floating()))
          continue;
        list.measures[list.count++] = measure;
        if (list.count < measure_list::capacity) continue;
        add_list(on, list, pass, floating, flags);
        list.count = 0;
      }
      if (list.count != 0 || (pass.measures.empty() && !floating))
        add_list(on, list, pass, floating, flags);
    }
  }
  return on.fetch(flags);
}

template struct gpu_job<find_bad_id>;
template struct gpu_job<write_groups>;
template struct gpu_job<probe_sizes>;
template struct gpu_job<visit_outliers>;
template struct gpu_job<merge_digits>;
template struct gpu_job<multiply_digits>;
template struct gpu_job<offer_extremes>;
template struct gpu_job<write_bounds>;
template struct gpu_job<merge_extremes>;
template struct gpu_job<multiply_extremes>;

}  // namespace crossfoot::detail
