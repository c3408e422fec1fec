#include <crossfoot/crossfoot.hpp>

#include "core/backend.hpp"
#include "support/columns.hpp"

namespace crossfoot::test {
namespace {

/// A random scan: its input, the place for its output, and the check of every row.
struct sample_scan {
  explicit sample_scan(executor const& on, type of = any_type(), bool host_too = true)
      : on{on},
        values{any_column(of, any_length(15), {.max_bits = any_of({20, 50, 100, 127})})},
        placed{values.place(on)},
        result{is_float(of) ? any_of({of, of, type::float32(), type::float64()})
               : radix_of(of) == 2
                   ? of
                   : any_of({of, total_type_of(of), total_type_of(of), type::decimal256(of.scale()),
                             type::decimal64(of.scale())})},
        out{placed} {
    random_values random;
    if (values.size() != 0 && of.id() >= type_id::decimal32 && random.one_in(6))
      values.spoil(random.below(values.size()), random);
    if (!host_too && result.id() <= type_id::int64) result = total_type_of(of);
    out = placed = values.place(on, host_too);
    if (result.size() == of.size() && random.one_in(3)) return;
    sample_column blank{result};
    while (blank.size() < values.size()) is_float(result) ? blank.push_float(7) : blank.push(7);
    out = blank.place(on, host_too);
  }

  [[nodiscard]] output_view output(std::size_t first, std::size_t rows) const {
    return {static_cast<char*>(const_cast<void*>(out.view.data())) +
                (out.view.offset() + first) * result.size(),
            rows, result};
  }

  /// Rows with one `label` share a total, which starts from `opening`. Returns the total of label
  /// 0.
  exact check(std::function<std::size_t(std::size_t)> const& label, exact const& opening,
              bool throws, std::function<void()> const& call) const {
    auto const thrown = error_of(call);
    std::vector<std::uint8_t> written(values.size() * result.size());
    detail::backend_of(on)->copy_out(written.data(), output(0, 0).data(), written.size());
    std::map<std::size_t, exact> totals{{0, opening}};
    std::optional<std::size_t> first_bad;
    for (std::size_t row = 0; row < values.size(); ++row) {
      exact& total = totals.try_emplace(label(row), opening).first->second;
      exact const value = values[row].value_or(exact{});
      if (!exclusive) total += value;
      auto const right = expected(total, result);
      if (exclusive) total += value;
      if (!first_bad && (!right || (value.undefined && !is_float(result)))) first_bad = row;
      std::uint8_t const* const bytes = &written[row * result.size()];
      if (right && scalar{result, bytes} == *right) continue;
      RC_ASSERT(!right);
      RC_ASSERT(from_bytes(bytes, result.size()) ==
                -power(2, 8 * static_cast<int>(result.size()) - 1));
    }
    RC_ASSERT(thrown.has_value() == (throws && first_bad));
    if (thrown) RC_ASSERT(thrown->index() == first_bad);
    return totals[0];
  }

  executor on;
  sample_column values;
  placed_column placed;
  type result;
  placed_column out;
  bool exclusive = any_of({false, false, true});
};

std::size_t one_label(std::size_t) { return 0; }

class Scan : public BackendTest {};
CROSSFOOT_ON_BOTH(Scan);

TEST_P(Scan, EveryPrefixIsRoundedOnce) {
  for (int round = 0; round < 2; ++round) {
    property([&] {
      sample_scan const scan{
          any_executor(), round == 0 ? any_fixed_type()
                                     : any_of({type::float32(), type::float64(), type::float64()})};
      output_view const out = scan.output(0, scan.values.size());
      scan.check(one_label, {}, true, [&] {
        scan.exclusive ? exclusive_scan(scan.on, scan.placed, out)
                       : inclusive_scan(scan.on, scan.placed, out);
      });
    });
  }
}

/// Scans in two chunks through an accumulator that holds an opening balance.
template <class T>
void check_chunks(executor const& on, gpu const* async) {
  sample_scan scan{on, type::of<T>(), async == nullptr};
  if (async == nullptr &&
      !is_float(scan.result)) {  // A call that throws would not reach its second chunk.
    scan.values = any_column(type::of<T>(), scan.values.size(), {.max_bits = 100});
    scan.result = type::of<T>();
    scan.out = scan.placed = scan.values.place(on);
  }
  sample_column const earlier =
      any_column(type::of<T>(), any_of({0, 1, 3}), {.nulls = false, .max_bits = 100});
  accumulator<T> state;
  sum_into(cpu{1}, earlier.place(cpu{1}), state);
  accumulator<T> whole = state;
  sum_into(on, scan.placed, whole);
  exact opening;
  for (std::size_t row = 0; row < earlier.size(); ++row) opening += *earlier[row];

  detail::backend& memory = *detail::backend_of(on);
  auto const resident = memory.allocate(sizeof state);
  auto* const on_device = static_cast<accumulator<T>*>(resident.get());
  std::size_t const rows = scan.values.size(),
                    split = any_between(0, static_cast<std::int64_t>(rows));
  scan.check(one_label, opening, false, [&] {
    memory.copy_in(on_device, &state, sizeof state);
    for (auto const& [first, count] : {std::pair{std::size_t{0}, split}, {split, rows - split}}) {
      column_view const in = scan.placed.view.slice(first, count);
      output_view const out = scan.output(first, count);
      if (async != nullptr) {
        scan.exclusive ? exclusive_scan_async(*async, in, out, on_device)
                       : inclusive_scan_async(*async, in, out, on_device);
      } else {
        scan.exclusive ? exclusive_scan(on, in, out, state) : inclusive_scan(on, in, out, state);
      }
    }
  });
  if (async != nullptr) memory.copy_out(&state, on_device, sizeof state);
  RC_ASSERT(state == whole);
}

TEST_P(Scan, InChunksFromAnOpeningBalance) {
  property([] {
    any_of<decltype(&check_chunks<float>)>({check_chunks<decimal<2>>, check_chunks<double>,
                                            check_chunks<float>})(any_executor(), nullptr);
  });
}

TEST_P(Scan, ByRunsOfKeysAndByGroups) {
  for (bool const by_group : {false, true}) {
    property([&] {
      sample_scan const scan{any_executor()};
      random_values random;
      // Runs that end on the edges of tiles, beside them, and anywhere.
      std::size_t const length = any_of({1, 7, 32, 511, 512, 1024, 4096, 8192, 100'000});
      bool const regular = random.one_in(2);
      sample_column keys{any_of({type::int32(), type::int64()})};
      std::vector<std::size_t> labels;
      for (std::size_t row = 0, run = 0; row < scan.values.size(); ++row) {
        if (regular ? row % length == 0 : random.one_in(length)) ++run;
        keys.push(run % 5 == 0 ? row % 3 : run % 5);
        if (run % 5 == 0) keys.hide_last();
        labels.push_back(by_group ? run % 5 : run);
      }
      auto* const call = by_group
                             ? (scan.exclusive ? exclusive_scan_by_group : inclusive_scan_by_group)
                             : (scan.exclusive ? exclusive_scan_by_key : inclusive_scan_by_key);
      placed_column const placed_keys = keys.place(scan.on);
      scan.check(
          [&](std::size_t row) { return labels[row]; }, {}, true,
          [&] { call(scan.on, {placed_keys.view}, scan.placed, scan.output(0, labels.size())); });
    });
  }
}

TEST_P(Scan, EachRangeOfSizesAndALateOutlier) {
  random_values random{3};
  for (int const binades : {0, 30, 46, 60, 120, 400, 1900}) {
    for (double const outlier : {0.0, 1e-300, 1e300, HUGE_VAL}) {
      std::vector<double> values(30'000), totals(values.size());
      for (double& value : values)
        value = random.floating<double>(1023 - binades / 2, 1023 + (binades + 1) / 2);
      values[20'000] = outlier;
      values[25'000] = -outlier;
      inclusive_scan(plain(), values, totals);
      exact sum;
      for (std::size_t row = 0; row < values.size(); ++row) {
        sum += std::isinf(values[row]) ? exact{0, false, values[row] > 0, values[row] < 0}
                                       : exact{subnormal_units(values[row])};
        ASSERT_EQ(scalar{totals[row]}, expected(sum, type::float64()))
            << binades << ' ' << outlier << ' ' << row;
      }
    }
  }
}

TEST_P(Scan, FloatTotalsThatJustFit128BitsAndThoseThatDoNot) {
  for (int gap = 56; gap <= 76; ++gap) {
    for (double const sign : {1.0, -1.0}) {
      double const full = sign * std::nextafter(2.0, 0.0);
      std::vector<double> values(5000, std::ldexp(full, gap)), totals(values.size());
      values[0] = values[3000] = full;
      for (std::size_t row = 3001; row < values.size(); ++row) values[row] *= -2;
      inclusive_scan(plain(), values, totals);
      exact sum;
      for (std::size_t row = 0; row < values.size(); ++row) {
        sum += exact{subnormal_units(values[row])};
        ASSERT_EQ(scalar{totals[row]}, expected(sum, type::float64())) << gap << ' ' << row;
      }
    }
  }
}

TEST_P(Scan, TotalsThatLeave128BitsAndReturn) {
  constexpr std::size_t rows = 8000;
  big const most = power(10, 38) - 1;
  for (big const& step : {big{power(2, 116)}, big{-power(2, 116)}, most, big{-most}}) {
    std::vector<int128> values(rows), totals(2 * rows);
    auto const value_at = [&](std::size_t row) { return row % 5000 < 2500 ? step : big{-step}; };
    for (std::size_t row = 0; row < rows; ++row) to_bytes(value_at(row), &values[row], 16);
    inclusive_scan(plain(), {values.data(), rows, type::decimal128(0)},
                   {totals.data(), rows, type::decimal256(0)});
    big sum = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      sum += value_at(row);
      ASSERT_EQ(from_bytes(&totals[2 * row], 32), sum) << row;
    }
  }
}

TEST_P(Scan, GetsWhatFloatScansGetWrong) {
  std::vector<float> tenths(1'000'000, 0.1F), counting(131'072), narrow(counting.size());
  std::vector<double> wide(counting.size()), huge{1.7e308, 1.7e308, -1.7e308};
  std::iota(counting.begin(), counting.end(), 1.0F);
  inclusive_scan(plain(), tenths, tenths);
  inclusive_scan(plain(), counting, narrow);
  inclusive_scan(plain(), counting, wide);
  inclusive_scan(plain(), huge, huge);
  EXPECT_EQ(tenths.back(), 100000.0F);
  for (std::size_t k = 1; k <= counting.size(); ++k)
    ASSERT_EQ(narrow[k - 1], nearest<float>(big{k} * (k + 1), 2));
  EXPECT_EQ(wide.back(), 8590000128.0);
  EXPECT_EQ(huge, (std::vector{1.7e308, HUGE_VAL, 1.7e308}));
}

TEST_P(Scan, ErrorsNameTheCause) {
  auto const most = decimal32<2>::parse("9999999.99");
  std::vector amounts{most, most, -most};
  std::vector<decimal32<2>> narrow(3);
  std::vector<double> floats(3);
  accumulator<decimal32<2>> state;
  EXPECT_TRUE(fails_with(errc::overflow, "the total at row 1 does not fit decimal(9, 2)",
                         [&] { inclusive_scan(plain(), amounts, narrow, state); }));
  EXPECT_EQ(state.count(), 0U);
  EXPECT_EQ(narrow[2], most);
  EXPECT_TRUE(fails_with(errc::bad_argument, "cannot be float64",
                         [&] { inclusive_scan(plain(), amounts, floats); }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "differ in length",
                         [&] { inclusive_scan(plain(), floats, std::span{floats}.first(2)); }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "overlaps", [&] {
    inclusive_scan(plain(), std::span{floats}.first(2), std::span{floats}.last(2));
  }));
}

class ScanOnGpu : public GpuTest {};

TEST_F(ScanOnGpu, AsyncRecordsFailuresInItsOutput) {
  property([] {
    any_of<decltype(&check_chunks<float>)>({check_chunks<decimal<2>>, check_chunks<std::int64_t>,
                                            check_chunks<double>})(the_gpu(), &the_gpu());
  });
}

TEST_F(ScanOnGpu, CountsPast32BitsOfRows) {
  constexpr std::size_t rows = 5'070'913'536, part = std::size_t{1} << 26;
  gpu const on;
  auto const ones = repeated(on, std::vector{1.0F}, rows);
  if (!ones) return lacks("the GPU has too little memory");
  auto* const data = static_cast<float*>(ones->values.get());
  inclusive_scan(on, *ones, {data, rows, type::float32()});
  std::vector<float> totals(part);
  for (std::size_t first = 0; first < rows; first += part) {
    std::size_t const count = std::min(part, rows - first);
    detail::backend_of(on)->copy_out(totals.data(), data + first, count * sizeof(float));
    ASSERT_EQ(totals[count - 1], nearest<float>(first + count, 1));
    // The processor's conversion rounds an integer once, too, and is quick enough for every row.
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < count; ++i)
      wrong += totals[i] != static_cast<float>(static_cast<std::int64_t>(first + i + 1));
    ASSERT_EQ(wrong, 0U) << first;
  }
}

}  // namespace
}  // namespace crossfoot::test
