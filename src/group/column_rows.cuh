// The rows of `group_kernel`, from columns whose types are known at run time.
#pragma once

#include "group/id_tiles.cuh"
#include "group/tile_terms.cuh"

#include <algorithm>

namespace crossfoot::detail {

/// The measures of one launch: counts, and sums of one family of terms.
struct measure_list : id_tiles {
  static constexpr int capacity = 8;

  int count;
  measure_pass measures[capacity];
  cached_table tables[capacity];

  [[nodiscard]] bool has_products() const {
    return std::any_of(measures, measures + count,
                       [](measure_pass const& one) { return one.kind == measure_kind::product; });
  }
};

/// Launches without `Products` or `Pairs` get by with fewer registers. None has both.
template <class Term, bool Products, bool Pairs = false>
struct column_rows : measure_list {
  template <class Use>
  __device__ __forceinline__ void read(std::uint32_t first_row, int rows_left, std::uint32_t& flags,
                                       Use const& use) const noexcept {
    id_tiles::read(first_row, rows_left, flags, use);
    if constexpr (Term::floating) measures[0].outliers.note(first_row, flags);
  }

  __device__ __forceinline__ void add(cache_layout const& layout, group_tile const& tile,
                                      std::uint32_t& flags) const noexcept {
    for (int m = 0; m < count; ++m) {
      measure_pass const& measure = measures[m];
      tile_rows rows{tile.first_row, {}};
#pragma unroll
      for (int i = 0; i < items; ++i) rows.taken[i] = tile.groups[i] != no_index;
      rows.drop_nulls(measure.values.validity);
      if (measure.kind == measure_kind::count) {
#pragma unroll
        for (int i = 0; i < items; ++i) {
          if (rows.taken[i]) tables[m].count(tile.groups[i], tile.cells[i]);
        }
        continue;
      }
      bool const product = Products && measure.kind == measure_kind::product;
      if (product) rows.drop_nulls(measure.factors.validity);
      Term terms[items];
      rows.load_values(measure, terms, flags);
      if (product) {
        Term factors[items];
        rows.load(measure.factors, factors, flags);
        if (add_products(m, layout, tile, terms, factors, flags)) continue;
      }
      if constexpr (Term::floating) {
        add_floats(m, layout, tile.groups, tile.cells, terms, flags);
      } else {
        tables[m].add_narrowed(layout, tile.groups, tile.cells, terms);
      }
    }
  }

  __device__ void flush(cache_layout const& layout) const noexcept {
    for (int m = 0; m < count; ++m) tables[m].flush(layout);
  }

 private:
  template <class Float, int Items>
  __device__ __forceinline__ void add_floats(int m, cache_layout const& layout,
                                             std::uint32_t const* groups,
                                             std::uint32_t const* cells, Float (&terms)[Items],
                                             std::uint32_t& flags) const noexcept {
    note_specials(measures[m], terms, [&](int i) { return groups[i]; });
    if (tables[m].template add<Float::bits, Pairs>(layout, groups, cells, terms))
      flags |= missed_window;
  }

  /// Adds the products; or returns false, having left them in `terms`, if all of the warp's fit
  /// there.
  __device__ __forceinline__ bool add_products(int m, cache_layout const& layout,
                                               group_tile const& tile, Term (&terms)[items],
                                               Term const (&factors)[items],
                                               std::uint32_t& flags) const noexcept {
    if constexpr (!Term::floating) {
      bool narrow = true;
#pragma unroll
      for (int i = 0; i < items; ++i)
        narrow &= fits_signed<1>(terms[i].value) && fits_signed<1>(factors[i].value);
      if (__all_sync(all_lanes, narrow)) {
#pragma unroll
        for (int i = 0; i < items; ++i)
          terms[i].value = signed_product(terms[i].value[0], factors[i].value[0]);
        return false;
      }
    }
#pragma unroll
    for (int i = 0; i < items; ++i)
      flags |= add_product(m, layout, tile.groups[i], tile.cells[i], terms[i], factors[i]);
    return true;
  }

  /// One copy of the long code serves all items.
  __device__ __noinline__ std::uint32_t add_product(int m, cache_layout layout, std::uint32_t group,
                                                    std::uint32_t cell, Term a,
                                                    Term b) const noexcept {
    product_t<Term> product[] = {a * b};
    std::uint32_t flags = 0;
    if constexpr (Term::floating) {
      add_floats(m, layout, &group, &cell, product, flags);
    } else {
      tables[m].template add<fixed_product::bits>(layout, &group, &cell, product);
    }
    return flags;
  }
};

/// With fewer threads, each has enough registers not to spill. Spills would go through L2, which
/// already limits the speed of a `word_pair` (`group_dense_double_1m`).
template <class Term>
inline constexpr int group_threads<column_rows<Term, false, true>> = 768;

template <class Term>
void launch_measures(launcher const& on, measure_list const& list, cache_layout const& layout,
                     group_range const& range, std::uint64_t* report) {
  if (list.has_products())
    return launch_groups(on, column_rows<Term, true>{list}, layout, range, report);
  if constexpr (Term::floating) {
    if (std::any_of(list.tables, list.tables + list.count,
                    [](cached_table const& one) { return one.spill.pair_base >= 0; }))
      return launch_groups(on, column_rows<Term, false, true>{list}, layout, range, report);
  }
  launch_groups(on, column_rows<Term, false>{list}, layout, range, report);
}

}  // namespace crossfoot::detail
