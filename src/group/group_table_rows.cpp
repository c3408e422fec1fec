// Adding rows to a `group_table`.
#include "group/extreme_jobs.hpp"
#include "group/group_table.hpp"
#include "group/jobs.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace crossfoot::detail {
namespace {

/// From the two words that `note_size` leaves.
term_sizes sizes_from(std::uint32_t const* noted) {
  if (noted[1] == 0) return {};
  return {static_cast<int>(~noted[0]), static_cast<int>(noted[1] - 1)};
}

/// Widens the window of `table` to the floats that `pass` left out, and adds those.
void add_outliers(backend& on, measure_pass const& pass, measure_table& table, id_ref const& ids,
                  std::size_t rows) {
  std::size_t const indexes = divide_up(rows, 32 * outlier_map::span) * visit_outliers::lanes;
  auto const found = on.make_filled<std::uint32_t>(2);
  on.run(visit_outliers{pass, ids, rows, found.get()}, indexes);
  std::uint32_t noted[2] = {};
  on.copy_out(noted, found.get(), sizeof noted);
  if (sizes_from(noted).empty()) return;
  table.cover(on, sizes_from(noted));
  on.run(visit_outliers{pass, ids, rows, nullptr, table.table()}, indexes);
}

}  // namespace

void group_table::add(column_view const& ids, std::span<column_view const> columns) {
  auto const add_rows = [&](std::span<column_view const> batch, std::size_t) {
    add_batch(id_ref::of(batch[0], ids.validity() != nullptr ? groups_ - 1 : groups_),
              batch[0].size(), batch.subspan(1));
  };
  for_each_batch(*backend_, keyed_columns(plan_.operation, {&ids, 1}, columns), add_rows,
                 max_batch_rows);
}

void group_table::add_batch(id_ref const& ids, std::size_t rows,
                            std::span<column_view const> columns) {
  assert(rows <= max_batch_rows && columns.size() == plan_.columns.size());
  for (std::size_t i = 0; i < plan_.columns.size(); ++i)
    require_type(plan_.operation.c_str(), columns[i].type(), plan_.columns[i]);
  // `add_sums` and `add_extremes` both check the ids, so a table of only extremes skips the sums.
  // A table with no measure still needs that check.
  if (measures_.empty() ||
      !std::ranges::all_of(measures_, &measure::is_extreme, &measure_table::what))
    add_sums(ids, rows, columns);
  add_extremes(ids, rows, columns);
  rows_ += rows;
}

void group_table::throw_for_rows(id_ref const& ids, std::size_t rows,
                                 std::span<column_view const> columns) const {
  if (auto const bad = backend_->run(find_bad_id{ids}, rows))
    throw_bad_id(plan_.operation, rows_ + bad->index, ids.limit);
  std::vector<column_view> read;
  for (measure_table const& measure : measures_) {
    if (measure.what().kind != measure_kind::count) read.push_back(columns[measure.what().column]);
    if (measure.what().kind == measure_kind::product)
      read.push_back(columns[measure.what().factor]);
  }
  require_valid(*backend_, plan_.operation, read, rows_);
}

/// Probes every `stride`-th row, and widens each float window to what that finds.
void group_table::fit_to_terms(std::span<measure_pass> passes,
                               std::span<measure_table* const> tables, std::size_t rows,
                               std::size_t stride) {
  // Only a GPU's caches care for the sizes of fixed-point terms, and only with many groups.
  bool const all_sizes = !backend_->is_host() && groups_ > tune::gpu_cached_groups;
  auto const probed = [&](measure_pass const& pass) {
    return pass.floating() || (all_sizes && pass.kind != measure_kind::count);
  };
  if (std::ranges::none_of(passes, probed)) return;
  std::vector<std::uint32_t> sizes(2 * passes.size());
  auto const found = backend_->make_filled<std::uint32_t>(sizes.size());
  for (std::size_t i = 0; i < passes.size(); ++i) {
    if (!probed(passes[i])) continue;
    backend_->run(probe_sizes{passes[i], stride, found.get() + 2 * i}, divide_up(rows, stride));
  }
  backend_->copy_out(sizes.data(), found.get(), sizes.size() * sizeof sizes[0]);
  for (std::size_t i = 0; i < passes.size(); ++i) {
    passes[i].typical = sizes_from(&sizes[2 * i]);
    tables[i]->cover(*backend_, passes[i].typical);
    passes[i].table = tables[i]->table();
  }
}

/// Float windows come from a sample, which saves a pass. A row that falls outside is added
/// afterwards, and costs only the time of its neighbours.
void group_table::add_sums(id_ref const& ids, std::size_t rows,
                           std::span<column_view const> columns) {
  std::vector<measure_table*> tables;
  std::vector<measure_pass> passes;
  bool const any_floats = std::ranges::any_of(measures_, &measure_table::has_window);
  auto const outliers = backend_->make_filled<std::uint32_t>(
      any_floats ? divide_up(rows, 32 * outlier_map::span) : 0);
  for (measure_table& measure : measures_) {
    auto const& [kind, values, factor] = measure.what();
    if (measure.what().is_extreme()) continue;
    tables.push_back(&measure);
    input_ref const factors =
        kind == measure_kind::product ? input_ref{columns[factor]} : input_ref{};
    passes.push_back(
        {kind, input_ref{columns[values]}, factors, measure.table(), {}, {outliers.get()}});
  }
  std::size_t const most = backend_->is_host() ? rows / tune::host_rows_per_sample + 1 : SIZE_MAX;
  fit_to_terms(passes, tables, rows,
               rows / backend_->tuned.samples_or(std::min(most, tune::group_samples)) | 1);
  pass_report const report = backend_->dispatch([&](auto& worker) {
    return add_to_groups(worker, {ids, rows, groups_, passes});
  });
  if ((report & (met_bad_id | met_invalid_value)) != 0) throw_for_rows(ids, rows, columns);
  for (std::size_t i = 0; i < passes.size() && (report & noted_outlier) != 0; ++i) {
    if (passes[i].floating()) add_outliers(*backend_, passes[i], *tables[i], ids, rows);
  }
}

void group_table::add_extremes(id_ref const& ids, std::size_t rows,
                               std::span<column_view const> columns) {
  for (measure_table const& measure : measures_) {
    if (!measure.what().is_extreme()) continue;
    column_view const& values = columns[measure.what().column];
    auto const order = extreme_order_of(values.type(), measure.what().kind);
    auto const best = backend_->make_filled<std::uint32_t>(groups_);
    std::size_t const chunks = std::bit_ceil(divide_up(rows, offer_extremes::chunk_rows));
    offer_extremes offer{ids,  input_ref{values}, order,
                         rows, best.get(),        static_cast<std::uint32_t>(chunks - 1)};
    auto const offer_until = [&](std::size_t end) {
      if (backend_->run(offer, (end - offer.chunks_done) * offer_extremes::chunk_rows))
        throw_for_rows(ids, rows, columns);
      offer.chunks_done = static_cast<std::uint32_t>(end);
    };
    // The first chunks give a bound on each group, which rules out most of the other rows.
    bool const pays = rows >= tune::bound_group_rows * groups_ &&
                      (rows > tune::bound_rows || backend_->tuned.samples != 0);
    auto const bounds = backend_->make<int128>(pays ? groups_ : 0);
    if (pays) {
      offer_until(divide_up(chunks, tune::bound_fraction));
      offer.bounds = bounds.get();
      backend_->run(write_bounds{offer}, groups_);
    }
    offer_until(chunks);
    backend_->run(merge_extremes{best.get(), offer.values, {}, rows_, order, {measure.table()}, {}},
                  groups_);
  }
}

}  // namespace crossfoot::detail
