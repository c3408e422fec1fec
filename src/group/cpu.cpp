// Grouped sums on host threads. No two threads add to the same word: either each has a table of
// its own, or each reads all the ids and takes one range of groups.
#include "core/host_hints.hpp"
#include "group/jobs.hpp"
#include "runtime/cpu_backend.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace crossfoot::detail {
namespace {

/// The rows of a block that a thread adds, so that all measures share one reading of the ids.
struct selection {
  static constexpr std::size_t capacity = 1024;

  std::size_t size = 0;
  std::uint32_t rows[capacity];
  std::uint32_t groups[capacity];
};

/// Takes all the rows if their ids allow it, in a loop that vectorizes.
template <class Id>
[[gnu::always_inline]] inline bool select_all(id_ref const& ids, row_range rows,
                                              selection& chosen) {
  void const* const data = ids.data;
  auto const size = static_cast<std::uint32_t>(rows.size());
  Id highest = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    Id const id = load_row<Id>(data, rows.first + i);
    highest = std::max(highest, id);
    chosen.rows[i] = static_cast<std::uint32_t>(rows.first) + i;
    chosen.groups[i] = static_cast<std::uint32_t>(id);
  }
  chosen.size = size;
  return highest < ids.limit;
}

CROSSFOOT_SIMD_CLONES
pass_report select(id_ref const ids, row_range rows, row_range groups, selection& chosen) {
  if (ids.kind == id_ref::source::stored && !ids.validity.has_nulls() &&
      (ids.width == 2   ? select_all<std::uint16_t>(ids, rows, chosen)
       : ids.width == 4 ? select_all<std::uint32_t>(ids, rows, chosen)
                        : select_all<std::uint64_t>(ids, rows, chosen))) {
    if (groups.first == 0 && groups.last >= ids.limit) return 0;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::uint32_t const group = chosen.groups[kept] = chosen.groups[i];
      chosen.rows[kept] = chosen.rows[i];
      kept += group - groups.first < groups.size() ? 1 : 0;
    }
    chosen.size = kept;
    return 0;
  }
  std::size_t size = 0;
  bool bad = false;
  for (std::size_t row = rows.first; row < rows.last; ++row) {
    std::uint32_t const group = ids.group(row);
    bad |= group == id_ref::none;
    chosen.rows[size] = static_cast<std::uint32_t>(row);
    chosen.groups[size] = group;
    size += group - groups.first < groups.size() ? 1 : 0;
  }
  chosen.size = size;
  return bad ? met_bad_id : 0;
}

/// Asks for the words that the rows are about to reach, if the table is too large to stay near.
[[gnu::always_inline]] inline void prefetch_words(measure_pass const& measure,
                                                  selection const& chosen) {
  digit_table const& table = measure.table;
  if (table.stride <= tune::cached_entries) return;
  int const words = measure.floating() ? std::min(table.window.count - 1, 3) : 1;
  for (int word = 0; word < words; ++word) {
    for (std::size_t i = 0; i < chosen.size; ++i) {
      prefetch_far(table.words + word * table.stride + chosen.groups[i]);
    }
  }
}

void count_selected(measure_pass const& measure, selection const& chosen) {
  bitmap const validity = measure.values.validity;
  std::uint64_t* const counts = measure.table.words;
  for (std::size_t i = 0, size = chosen.size; i < size; ++i)
    counts[chosen.groups[i]] += validity[chosen.rows[i]] ? 1 : 0;
}

/// Adds the rows whose value and whose group's lowest word stay within 64 bits, as nearly all do.
/// Leaves the others in `rest`. Memory would idle meanwhile, so it fetches the values to come.
template <class Storage, bool Nulls>
void add_narrow(measure_pass const& measure, selection const& chosen, selection& rest) {
  input_ref const values = measure.values;
  std::uint64_t* const words = measure.table.words;
  std::size_t left = 0;
  std::size_t const size = chosen.size;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < size; ++i) {
    std::uint32_t const row = chosen.rows[i];
    prefetch_far(values.data, (row + tune::cached_rows) * sizeof(Storage));
    std::uint32_t const group = chosen.groups[i];
    auto value = load_row<Storage>(values.data, row);
    if (Nulls) value &= -Storage{values.validity[row]};
    auto const low = static_cast<std::int64_t>(value);
    // Every type of 128 bits holds all values of 64.
    bool const valid = sizeof value == 16 ? value == low : values.range.holds(value);
    std::int64_t sum = 0;
    if (valid && !__builtin_add_overflow(static_cast<std::int64_t>(words[group]), low, &sum))
        [[likely]] {
      words[group] = static_cast<std::uint64_t>(sum);
    } else {
      rest.rows[left] = row;
      rest.groups[left++] = group;
    }
  }
  rest.size = left;
}

/// Returns the rows that are still to be added.
selection const& add_usual(measure_pass const& measure, selection const& chosen, selection& rest) {
  if (measure.kind != measure_kind::sum || measure.values.zero_extend) return chosen;
  auto const add = [&]<class Storage>(Storage) {
    (measure.values.validity.has_nulls() ? add_narrow<Storage, true>
                                         : add_narrow<Storage, false>)(measure, chosen, rest);
  };
  measure.values.width == 16  ? add(int128{})
  : measure.values.width == 8 ? add(std::int64_t{})
                              : add(std::int32_t{});
  return rest;
}

template <bool Floating>
pass_report add_selected(measure_pass const& shared, selection const& chosen) {
  measure_pass const measure = shared;  // A copy, which no store to a table can change.
  pass_report report = 0;
  for (std::size_t i = 0, size = chosen.size; i < size; ++i) {
    std::uint32_t const group = chosen.groups[i];
    measure.with_term<Floating>(chosen.rows[i], [&](auto const& term) {
      if (term.kind != special::none) {
        if (Floating)
          measure.table.specials[group] |= only(term.kind);
        else
          report |= met_invalid_value;
      } else if (!measure.table.window.takes(term)) {
        report |= is_zero(term.value) ? 0 : missed_window;
        measure.outliers.note(chosen.rows[i], report);
      } else {
        measure.table.add(group, term, plain_add{});
      }
    });
  }
  return report;
}

/// A ledger's usual pass: the count and the sum of 128-bit amounts with no nulls, for few groups.
/// It needs no selection, and one loop does both, which saves a quarter of the time of a table with
/// dictionary keys.
class count_and_sum {
 public:
  count_and_sum(id_ref const& ids, std::span<measure_pass const> measures, row_range groups)
      : ids_{ids.data}, limit_{ids.limit} {
    if (ids.kind != id_ref::source::stored || ids.width != 4 || ids.validity.has_nulls() ||
        groups.first != 0 || groups.last < ids.limit || ids.limit > tune::cached_entries ||
        measures.size() != 2)
      return;
    for (measure_pass const& measure : measures) {
      if (measure.values.width != 16 || measure.values.validity.has_nulls()) return;
      if (measure.kind == measure_kind::count) counts_ = measure.table.words;
      if (measure.kind == measure_kind::sum) sum_ = &measure;
    }
  }

  /// Adds rows while each value and its group's lowest word stay within 64 bits. Returns the first
  /// row that is left.
  [[nodiscard]] std::size_t add(row_range rows) const noexcept {
    if (counts_ == nullptr || sum_ == nullptr) return rows.first;
    count_and_sum const self = *this;  // A copy, which no store to a table can change.
    void const* const values = sum_->values.data;
    std::uint64_t* const words = sum_->table.words;
#pragma GCC unroll 4
    for (std::size_t row = rows.first; row < rows.last; ++row) {
      prefetch_far(values, (row + tune::cached_rows) * sizeof(int128));
      auto const group = load_row<std::uint32_t>(self.ids_, row);
      auto const low = load_row<std::int64_t>(values, 2 * row);
      std::int64_t sum = 0;
      if (group >= self.limit_ || load_row<std::int64_t>(values, 2 * row + 1) != low >> 63 ||
          __builtin_add_overflow(static_cast<std::int64_t>(words[group]), low, &sum)) [[unlikely]]
        return row;
      words[group] = static_cast<std::uint64_t>(sum);
      ++self.counts_[group];
    }
    return rows.last;
  }

 private:
  void const* ids_;
  std::uint32_t limit_;
  std::uint64_t* counts_ = nullptr;
  measure_pass const* sum_ = nullptr;
};

pass_report add_rows(id_ref const& ids, std::span<measure_pass const> measures, row_range rows,
                     row_range groups) {
  pass_report report = 0;
  selection chosen;
  selection rest;
  count_and_sum const usual{ids, measures, groups};
  for (std::size_t first = usual.add(rows); first < rows.last;
       first = usual.add({std::min(first + selection::capacity, rows.last), rows.last})) {
    report |=
        select(ids, {first, std::min(first + selection::capacity, rows.last)}, groups, chosen);
    for (measure_pass const& measure : measures) {
      prefetch_words(measure, chosen);
      if (measure.kind == measure_kind::count) {
        count_selected(measure, chosen);
      } else {
        report |= measure.floating()
                      ? add_selected<true>(measure, chosen)
                      : add_selected<false>(measure, add_usual(measure, chosen, rest));
      }
    }
  }
  return report;
}

std::size_t words_per_group(group_pass const& pass) {
  std::size_t words = 0;
  for (measure_pass const& measure : pass.measures)
    words += measure.table.window.count + (measure.floating() ? 1 : 0);
  return words;
}

/// The measures of a pass, with empty tables of their own.
struct local_tables {
  local_tables(backend& on, group_pass const& pass)
      : memory{on.make_filled<std::uint64_t>(words_per_group(pass) * pass.groups)},
        measures(pass.measures.begin(), pass.measures.end()) {
    std::uint64_t* words = memory.get();
    for (measure_pass& measure : measures) {
      special_set* const specials =
          measure.floating() ? std::exchange(words, words + pass.groups) : nullptr;
      measure.table = {words, specials, pass.groups, measure.table.window};
      words += measure.table.window.count * pass.groups;
    }
  }

  buffer_of<std::uint64_t> memory;
  std::vector<measure_pass> measures;
};

}  // namespace

pass_report add_to_groups(cpu_backend& on, group_pass const& pass) {
  int const parts = on.parts_for(pass.rows, tune::thread_vector_rows);
  row_range const rows{0, pass.rows};
  row_range const groups{0, pass.groups};
  // Local tables pay while clearing and merging them is small beside the rows.
  bool const local = on.tuned.strategy == group_strategy::automatic
                         ? words_per_group(pass) * pass.groups * parts <= pass.rows / 2
                         : on.tuned.strategy == group_strategy::local;
  std::vector<local_tables> locals;
  for (int part = 1; local && part < parts; ++part) locals.emplace_back(on, pass);

  std::vector<pass_report> reports(parts);
  on.parallel(parts, [&](int part) {
    reports[part] = local
                        ? add_rows(pass.ids, part == 0 ? pass.measures : locals[part - 1].measures,
                                   rows.part(part, parts), groups)
                        : add_rows(pass.ids, pass.measures, rows, groups.part(part, parts));
  });
  for (local_tables const& tables : locals) {
    for (std::size_t i = 0; i < pass.measures.size(); ++i) {
      on.run(merge_digits{tables.measures[i].table, pass.measures[i].table, {}}, pass.groups);
    }
  }
  pass_report report = 0;
  for (pass_report const flags : reports) report |= flags;
  return report;
}

}  // namespace crossfoot::detail
