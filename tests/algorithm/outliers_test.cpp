// Floats that are mostly alike take fast paths in scans, runs and moments. These tests put a few
// values among them that do not fit.
#include <crossfoot/crossfoot.hpp>

#include "reduce/summary.hpp"
#include "support/statistics.hpp"

namespace crossfoot::test {
namespace {

/// A row that is often the first or the last of a thread, a warp or a tile.
std::size_t any_row(std::size_t rows, random_values& random) {
  std::size_t const spacing = std::size_t{1} << random.between(0, 14);
  return (random.below(rows) / spacing * spacing + rows - random.below(2)) % rows;
}

/// Ordinary values of one of several kinds.
template <class Float>
std::vector<double> ordinary_values(std::size_t rows, random_values& random) {
  using limits = std::numeric_limits<Float>;
  int const span = any_of({0, 10, 30, 38, 39, 60, 125}), last_field = 2 * limits::max_exponent - 2;
  int const lowest = any_of({limits::max_exponent - span / 2, limits::max_exponent - span / 2, 0,
                             last_field - span, random.between(0, last_field - span)});
  enum class kind { mixed, positive, balanced, ties };
  kind const made = any_of({kind::mixed, kind::positive, kind::balanced, kind::ties});
  std::vector<double> values(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    double const value = random.floating<Float>(lowest, lowest + span);
    values[row] = made == kind::positive                   ? std::abs(value)
                  : made == kind::balanced && row % 6 >= 3 ? -values[row - 3]
                                                           : value;
    // Every odd total is then halfway between two floats.
    if (made == kind::ties)
      values[row] = row == 0 ? std::ldexp(1.5, limits::digits) : random.between(-3, 3);
  }
  return values;
}

template <class Float>
std::vector<double> values_with_outliers(std::size_t rows, random_values& random) {
  using limits = std::numeric_limits<Float>;
  std::vector<double> values = ordinary_values<Float>(rows, random);
  for (int left = any_of({0, 1, 1, 2, 3, 20}); left > 0; --left) {
    double const size = any_of<double>({limits::denorm_min(), limits::min() * 1e8, 1e-25, 1e25,
                                        limits::max() / 1e8, limits::max()});
    double const outlier =
        (random.one_in(6) ? any_of<double>({NAN, HUGE_VAL}) : size) * (random.one_in(2) ? 1 : -1);
    std::size_t const row = any_row(rows, random);
    values[row] = outlier;
    if (random.one_in(2))
      values[random.one_in(2) ? (row + 1) % rows : any_row(rows, random)] = -outlier;
  }
  return values;
}

/// In a property.
sample_column column_with_outliers(int largest_power) {
  random_values random;
  std::size_t const rows = 1 + random.below(std::size_t{1} << largest_power);
  bool const narrow = random.one_in(3), nulls = random.one_in(4);
  sample_column column{narrow ? type::float32() : type::float64()};
  for (double const value :
       (narrow ? values_with_outliers<float> : values_with_outliers<double>)(rows, random)) {
    column.push_float(value);
    if (nulls && random.one_in(50)) column.hide_last();
  }
  return column;
}

/// Keys in up to `most` + 1 runs.
std::vector<std::int32_t> any_runs(std::size_t rows, int most) {
  random_values random;
  std::vector<std::int32_t> keys(rows);
  for (int left = random.between(0, most); left > 0; --left) keys[any_row(rows, random)] = 1;
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  return keys;
}

class Outliers : public BackendTest {};
CROSSFOOT_ON_BOTH(Outliers);

TEST_P(Outliers, ChangeNoBitOfAScan) {
  property([] {
    executor const on = any_executor();
    sample_column const values = column_with_outliers(any_of({8, 12, 12, 15}));
    std::size_t const rows = values.size();
    bool const by_key = any_of({false, true}), exclusive = any_of({false, false, true});
    auto const keys = any_runs(rows, by_key ? 8 : 0);
    type const result = any_of({values.type(), values.type(), type::float32(), type::float64()});
    std::vector<double> totals(rows);
    output_view const out{totals.data(), rows, result};
    placed_column const placed = values.place(on);
    if (by_key) {
      (exclusive ? exclusive_scan_by_key : inclusive_scan_by_key)(on, {keys}, placed, out);
    } else {
      exclusive ? exclusive_scan(on, placed, out) : inclusive_scan(on, placed, out);
    }
    exact total;
    for (std::size_t row = 0; row < rows; ++row) {
      if (row != 0 && keys[row] != keys[row - 1]) total = {};
      if (!exclusive) total += values[row].value_or(exact{});
      scalar const written{result, static_cast<char*>(out.data()) + row * result.size()};
      if (written != *expected(total, result)) RC_FAIL("row " + std::to_string(row));
      if (exclusive) total += values[row].value_or(exact{});
    }
  });
}

/// With one warp in a block, these rows fill more tiles than any look-back reads at once.
TEST_P(Outliers, DecideTiesManyTilesLater) {
  executor const on = plain();
  detail::backend_of(on)->tuned.block_threads = 32;
  random_values random{5};
  std::vector<double> values(300'000), totals(values.size());
  for (double& value : values) value = 2 * random.between(-9, 9);
  values[0] = 0x1.8p53;
  for (std::size_t row = 700; row < values.size(); row += 41'000) {
    values[row] = 1;  // The total is odd, and so a tie, for 50 rows.
    values[row + 50] = -1;
  }
  values[1023] = 1e-300;
  values[90'112] = -2e-300;
  values[170'000] = 1e300;
  values[180'223] = -1e300;
  values[250'000] = 1e-300;
  accumulator<double> state, whole;
  inclusive_scan(on, values, totals, state);
  sum_into(cpu{1}, values, whole);
  EXPECT_EQ(state, whole);
  exact sum;
  for (std::size_t row = 0; row < values.size(); ++row) {
    sum += exact{subnormal_units(values[row])};
    ASSERT_EQ(scalar{totals[row]}, expected(sum, type::float64())) << row;
  }
}

TEST_P(Outliers, ChangeNoBitOfTheSumsOfRuns) {
  property([] {
    executor const on = any_executor();
    sample_column const values = column_with_outliers(13);
    auto const keys = any_runs(values.size(), 6);
    statistic const what = any_of({stat::sum, stat::sum, stat::abs_sum});
    placed_column const placed = values.place(on);
    std::vector<scalar> right;
    std::vector<std::size_t> run;
    for (std::size_t row = 0; row < values.size(); ++row) {
      run.push_back(row);
      if (row + 1 < values.size() && keys[row + 1] == keys[row]) continue;
      right.push_back(std::get<scalar>(expected_statistic(values, run, what, values.type())));
      run.clear();
    }
    RC_ASSERT(rows_of(reduce_by_key(on, {keys}, {{placed, what}}).result(0)) == right);
  });
}

big value_of(detail::digit_table const& table) {
  big value = 0;
  for (int word = table.window.count; word-- > 0;)
    value = value * power(2, 64) + static_cast<std::int64_t>(table.words[word]);
  return value;
}

/// A rounded variance would hide a wrong low bit, so this reads the sums behind it.
TEST_P(Outliers, ChangeNoBitOfTheMoments) {
  property([] {
    executor const on = any_executor();
    sample_column const values = column_with_outliers(13);
    placed_column const placed = values.place(on);
    std::vector<column_view> columns;
    detail::summary made{on, detail::plan::of("summarize", {{placed, stat::variance()}}, columns)};
    made.add(columns);
    big sum = 0, squares = 0;
    for (std::size_t row = 0; row < values.size(); ++row) {
      big const value = values[row].value_or(exact{}).value;
      sum += value;
      squares += value * value;
    }
    RC_ASSERT(value_of(made.state_of({detail::measure_kind::sum, 0})) == sum);
    RC_ASSERT(value_of(made.state_of({detail::measure_kind::product, 0, 0})) == squares);
  });
}

}  // namespace
}  // namespace crossfoot::test
