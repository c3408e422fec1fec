// Properties of every way to form groups.
#include <crossfoot/crossfoot.hpp>

#include "support/statistics.hpp"

namespace crossfoot::test {
namespace {

using row_list = std::vector<std::size_t>;
/// For each column, whether it is null and its value: the order of groups.
using key = std::vector<std::pair<bool, big>>;

struct group {
  key keys;
  row_list rows;
};

/// A number below `count` for each row: one for all, all distinct, skewed, in runs, or at random.
row_list any_labels(std::size_t rows, std::size_t count) {
  random_values random;
  int const style = random.between(0, 5);
  std::size_t const run = any_of({2, 33, 1000});
  row_list labels(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    bool const repeat = style == 1 || (style == 2 && !random.one_in(run));
    labels[row] = style == 0                       ? row % count
                  : row != 0 && repeat             ? labels[row - 1]
                  : style == 3 && random.one_in(2) ? count - 1
                                                   : random.below(count);
  }
  return labels;
}

struct sample_keys {
  sample_keys(executor const& on, std::size_t rows) : of_row(rows) {
    random_values random;
    row_list const labels = any_labels(rows, any_of<std::size_t>({1, 3, 50, rows + 1}));
    for (int width = any_of({1, 1, 2, 3}); width > 0; --width) {
      sample_column column{any_of({type::int32(), type::int64(), type::uint32(), type::uint64()})};
      bool const nulls = random.one_in(3), few = random.one_in(4);
      // Close keys start anywhere, so some wrap around the ends of their type.
      bool const close = random.one_in(2), outlier = random.one_in(4);
      std::uint64_t const base = random.one_in(2) ? 0 : random.limb() - random.below(3) * rows / 2;
      std::uint64_t const step = random.between(1, 3);
      auto const any_key = [&](std::size_t label) {
        if (close && !(outlier && label == 1)) return base + step * label;
        return random.one_in(3) ? random.limb() : random.engine()();
      };
      std::map<std::size_t, std::pair<bool, std::uint64_t>> values;
      for (std::size_t row = 0; row < rows; ++row) {
        auto const [null, bits] = values
                                      .try_emplace(few ? labels[row] % 3 : labels[row],
                                                   nulls && random.one_in(4), any_key(labels[row]))
                                      .first->second;
        std::uint64_t const stored = null ? random.limb() : bits;
        column.push(
            from_bytes(&stored, column.type().size(), column.type().id() <= type_id::int64));
        of_row[row].emplace_back(null, null ? 0 : column[row]->value);
        if (null) column.hide_last();
      }
      placed.push_back(column.place(on));
    }
  }

  [[nodiscard]] std::vector<column_view> slice(std::size_t first, std::size_t count) const {
    std::vector<column_view> views;
    for (placed_column const& column : placed) views.push_back(column.view.slice(first, count));
    return views;
  }

  [[nodiscard]] std::vector<group> distinct() const {
    std::map<key, row_list> rows;
    for (std::size_t row = 0; row < of_row.size(); ++row) rows[of_row[row]].push_back(row);
    std::vector<group> groups;
    for (auto const& [keys, members] : rows) groups.push_back({keys, members});
    return groups;
  }

  std::vector<key> of_row;
  std::vector<placed_column> placed;
};

/// Checks the keys, the results and any row ids; or that the error names the first group at fault.
void check_groups(sample_aggregates const& asked, std::vector<group> const& groups, bool has_ids,
                  std::function<grouped()> const& call) {
  std::vector<std::vector<scalar>> right(asked.size());
  for (std::size_t i = 0; i < asked.size(); ++i) {
    verdict const for_none = asked.expected(i, {});
    for (group const& one : groups) {
      verdict const result = one.rows.empty() ? for_none : asked.expected(i, one.rows);
      if (auto const* const failure = std::get_if<errc>(&result)) {
        RC_ASSERT(
            fails_with(*failure, "of group " + std::to_string(right[i].size()) + " (key ", call));
        return;
      }
      right[i].push_back(std::get<scalar>(result));
    }
  }
  grouped const result = call();
  RC_ASSERT(result.size() == groups.size());
  for (std::size_t i = 0; i < asked.size(); ++i) RC_ASSERT(rows_of(result.result(i)) == right[i]);
  for (std::size_t i = 0; !groups.empty() && i < groups[0].keys.size(); ++i) {
    std::vector<scalar> const keys = rows_of(result.key(i));
    for (std::size_t g = 0; g < groups.size(); ++g) {
      RC_ASSERT(keys[g].is_null() == groups[g].keys[i].first);
      RC_ASSERT(from_bytes(keys[g].data(), 16) == groups[g].keys[i].second);
    }
  }
  if (!has_ids) return;
  auto const ids = result.ids().to_host<int>();
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (std::size_t const row : groups[g].rows) RC_ASSERT(ids[row] == static_cast<int>(g));
  }
}

class Groups : public BackendTest {};
CROSSFOOT_ON_BOTH(Groups);

TEST_P(Groups, ByDenseIds) {
  for (int const largest_power : {7, 13}) {
    property([&] {
      std::size_t const rows = any_length(largest_power);
      std::size_t const count = any_of({1, 1, 2, 37, 37, 1000, 1500, 16000});
      std::vector<group> groups(count + 1);
      for (std::size_t id = 0; id <= count; ++id) groups[id].keys = {{id == count, id % count}};
      sample_column ids{any_of({type::int32(), type::int64(), type::uint32()})};
      for (std::size_t const id : any_labels(rows, count + any_between(0, 1))) {
        groups[id].rows.push_back(ids.size());
        ids.push(id);
        if (id == count) ids.hide_last();
      }
      if (groups.back().rows.empty()) groups.pop_back();
      executor const on = any_executor();
      placed_column const keys = ids.place(on);
      sample_aggregates const asked{on, rows};
      check_groups(asked, groups, true, [&] {
        return group_by(on, {keys, count}, asked.all(), row_ids::keep);
      });
    });
  }
}

TEST_P(Groups, BySparseKeysOfSeveralColumns) {
  property([] {
    std::size_t const rows = any_length(13);
    executor const on = any_executor();
    sample_keys const keys{on, rows};
    sample_aggregates const asked{on, rows};
    check_groups(asked, keys.distinct(), true,
                 [&] { return group_by(on, keys.slice(0, rows), asked.all(), row_ids::keep); });
  });
}

TEST_P(Groups, ByRunsOfKeys) {
  for (int const largest_power : {8, 14}) {
    property([&] {
      std::size_t const rows = any_length(largest_power);
      executor const on = any_executor();
      sample_keys const keys{on, rows};
      std::vector<group> runs;
      for (std::size_t row = 0; row < rows; ++row) {
        if (row == 0 || keys.of_row[row] != runs.back().keys)
          runs.push_back({keys.of_row[row], {}});
        runs.back().rows.push_back(row);
      }
      sample_aggregates const asked{on, rows};
      check_groups(asked, runs, true, [&] {
        return reduce_by_key(on, keys.slice(0, rows), asked.all(), row_ids::keep);
      });
    });
  }
}

TEST_P(Groups, InBatchesAndMergedStates) {
  property([] {
    std::size_t const rows = any_length(11);
    executor const on = any_executor(), host = cpu{1};
    sample_keys const keys{host, rows};
    sample_aggregates const asked{host, rows};
    grouped_state state{any_of({on, on, host})};
    std::size_t first = 0;
    for (int parts = any_of({1, 2, 5}); parts > 0; --parts) {
      std::size_t const size =
          parts == 1 ? rows - first : any_between(0, static_cast<std::int64_t>(rows - first));
      grouped_state other{any_of({on, on, host})};
      (any_between(0, 1) == 0 ? state : other)
          .add(keys.slice(first, size), asked.slice(first, size));
      state.merge(other);
      first += size;
    }
    check_groups(asked, keys.distinct(), false, [&] { return state.result(); });
  });
}

/// The sums of `count` groups, or the first overflow. Rows of no group have the label `count`.
void check_sums(sample_column const& values, std::size_t count,
                std::function<std::size_t(std::size_t)> const& label, std::string const& noun,
                std::function<column()> const& call) {
  std::vector<exact> sums(count + 1);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row]) sums[label(row)] += *values[row];
  }
  std::vector<scalar> right;
  while (right.size() < count) {
    auto const sum = expected(sums[right.size()], total_type_of(values.type()));
    if (!sum) {
      RC_ASSERT(fails_with(errc::overflow, noun + " " + std::to_string(right.size()) + " ", call));
      return;
    }
    right.push_back(*sum);
  }
  RC_ASSERT(rows_of(call()) == right);
}

TEST_P(Groups, ByOffsets) {
  property([] {
    sample_column const values = any_column(any_type(), any_length());
    random_values random;
    row_list bounds(any_of({1, 2, 5, 300, 9000}));
    for (std::size_t& bound : bounds) bound = random.below(values.size() + 1);
    std::ranges::sort(bounds);
    sample_column offsets{any_of({type::int32(), type::int64()})};
    for (std::size_t const bound : bounds) offsets.push(bound);
    auto const segment = [&](std::size_t row) -> std::size_t {
      auto const after = std::ranges::upper_bound(bounds, row) - bounds.begin();
      return after == 0 ? bounds.size() - 1 : after - 1;
    };
    executor const on = any_executor();
    check_sums(values, bounds.size() - 1, segment, "segment",
               [&] { return segmented_sum(on, values.place(on), offsets.place(on)); });
  });
}

TEST_P(Groups, ByRowsAndColumnsOfAMatrix) {
  property([] {
    std::size_t const rows = any_length(6), columns = any_length(8);
    sample_column const values = any_column(any_type(), rows * columns);
    executor const on = any_executor();
    placed_column const matrix = values.place(on);
    check_sums(
        values, rows, [&](std::size_t i) { return i / columns; }, "row",
        [&] { return row_sums(on, matrix, rows, columns); });
    check_sums(
        values, columns, [&](std::size_t i) { return i % columns; }, "column",
        [&] { return column_sums(on, matrix, rows, columns); });
  });
}

}  // namespace
}  // namespace crossfoot::test
