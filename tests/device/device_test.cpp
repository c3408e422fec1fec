#include "device/kernels.hpp"
#include "support/columns.hpp"

namespace crossfoot::test {
namespace {

type any_kernel_type() { return kernel_types.at(any_between(0, kernel_types.size() - 1)); }

sample_column any_values(type of, std::size_t rows) {
  random_values random;
  sample_column values =
      any_column(of, rows, {.nulls = false, .max_bits = any_of({20, 31, 60, 100, 127})});
  bool const has_invalid = !is_float(of) && of != type::int64();
  if (has_invalid && rows != 0 && random.one_in(5)) values.spoil(random.below(rows), random);
  return values;
}

/// Some spread evenly, and some crowd into a few groups.
std::vector<int> any_ids(std::size_t rows, int groups) {
  random_values random;
  int const crowd = any_of({1, 2, 1000});
  std::vector<int> ids(rows);
  for (int& id : ids)
    id = random.between(0, random.one_in(crowd) ? groups - 1 : std::min(groups - 1, 1));
  return ids;
}

struct tally {
  exact sum;
  std::array<std::uint64_t, 4> counts{};

  void add(exact row, std::uint64_t times = 1) {
    std::array const kinds{true, row.undefined, row.plus_infinity, row.minus_infinity};
    for (std::size_t i = 0; i < kinds.size(); ++i) counts.at(i) += kinds.at(i) ? times : 0;
    row.value *= times;
    sum += row;
  }

  [[nodiscard]] std::optional<scalar> total(type of) const {
    return expected(sum, total_type_of(of));
  }
  [[nodiscard]] summary shown(type of) const { return {total(of), counts}; }
};

std::vector<summary> group_summaries(sample_column const& values, std::vector<int> const& ids,
                                     int groups, std::uint64_t times = 1) {
  std::vector<tally> sums(groups);
  for (std::size_t row = 0; row < values.size(); ++row) sums[ids[row]].add(*values[row], times);
  std::vector<summary> result;
  result.reserve(groups);
  for (tally const& sum : sums) result.push_back(sum.shown(values.type()));
  return result;
}

summary whole_summary(sample_column const& values, std::uint64_t times = 1) {
  return group_summaries(values, std::vector<int>(values.size()), 1, times)[0];
}

/// With values that carry far, and of both signs.
sample_column large_values(type of, std::size_t rows) {
  random_values random{rows};
  sample_column values{of};
  for (std::size_t row = 0; row < rows; ++row) {
    is_float(of) ? values.push_float(random.floating<double>(1020, 1090))
                 : values.push(random.coefficient(power(2, 90)));
  }
  return values;
}

/// In host memory, aligned, and outside a property.
std::vector<std::byte> bytes_of(sample_column const& values) {
  std::size_t const width = values.type().size();
  std::vector<std::byte> bytes(values.size() * width);
  for (std::size_t row = 0; row < values.size(); ++row)
    std::memcpy(&bytes[row * width], values.bits(row).data(), width);
  return bytes;
}

money cents(big const& coefficient) {
  return money::from_coefficient(from_big<int128>(coefficient));
}

class InKernels : public GpuTest {};

TEST_F(InKernels, WarpsAndBlocksOfAnyShapeSumAndScanExactly) {
  property([] {
    random_values random;
    type const of = any_kernel_type();
    team_launch how{any_of<std::array<unsigned, 3>>({{1, 1, 1},
                                                     {7, 1, 1},
                                                     {32, 1, 1},
                                                     {33, 1, 1},
                                                     {5, 7, 3},
                                                     {16, 16, 1},
                                                     {993, 1, 1},
                                                     {1024, 1, 1}}),
                    random.one_in(2),
                    {},
                    random.one_in(3)};
    if (!how.whole_block && !random.one_in(3)) how.lanes = static_cast<unsigned>(random.limb()) | 4;
    std::size_t const threads = std::size_t{how.block[0]} * how.block[1] * how.block[2];
    std::size_t const each = how.pairs ? 2 : 1;
    sample_column const values = any_values(of, threads * each);
    totals const got = team_sums(values.place(cpu{1}), how);

    std::size_t const team = how.whole_block ? threads : 32;
    for (std::size_t first = 0; first < threads; first += team) {
      tally sum;
      std::vector<std::size_t> members;
      for (std::size_t rank = first; rank < std::min(first + team, threads); ++rank) {
        if ((how.lanes.value_or(~0U) >> rank % 32 & 1) == 0) continue;
        members.push_back(rank);
        RC_ASSERT(got[3 * rank + 2] == sum.total(of));
        for (std::size_t i = 0; i < each; ++i) sum.add(*values[rank * each + i]);
        RC_ASSERT(got[3 * rank + 1] == sum.total(of));
      }
      auto const whole = sum.total(of);
      for (std::size_t const rank : members) RC_ASSERT(got[3 * rank] == whole);
    }
  });
}

TEST_F(InKernels, AtomicAdditionsAreExactInAnyLaunch) {
  property([] {
    auto const how = any_of({adding::to_global, adding::to_shared, adding::to_table});
    int const groups = any_of({1, 3, how == adding::to_shared ? max_shared_groups : 500});
    sample_column const values = any_values(any_kernel_type(), any_length(13));
    auto const ids = any_ids(values.size(), groups);
    RC_ASSERT(atomic_sums(values.place(cpu{1}), ids, groups, how, any_of({1, 3, 40}),
                          any_of({1, 33, 256})) == group_summaries(values, ids, groups));
  });
}

// Whole warps with scattered groups use the pairs of words. The repeats overflow each field of
// those.
TEST_F(InKernels, ManyGroupsAreExactInEitherForm) {
  property([] {
    random_values random;
    constexpr int groups = 100;
    type const of = any_kernel_type();
    std::size_t const rows = any_of({32, 320, 333}), times = any_of({1, 1100});
    sample_column values{of};
    int const field = any_of({60, 900, 1023, 1080, 2030}), spread = any_of({0, 14, 15, 60});
    big const limit = std::min(is_float(of) ? big{0} : limit_of(of),
                               power(2, any_of({20, 47, 48, 106, 107, 108})));
    while (values.size() < rows) {
      // The first warp sets the base, and later rows reach its top.
      int const top = field + (values.size() < 32 ? 0 : std::min(spread, 16));
      if (of == type::float64()) values.push_float(random.floating<double>(top - spread, top));
      if (of == type::float32())
        values.push_float(random.floating<float>(top % 180, top % 180 + spread));
      if (!is_float(of)) values.push(random.coefficient(limit));
    }
    if (random.one_in(3)) values = any_values(of, rows);
    std::vector<int> ids(rows);
    for (std::size_t row = 0; row < rows; ++row) ids[row] = static_cast<int>(row * 7 % groups);
    RC_ASSERT(atomic_sums(values.place(cpu{1}), ids, groups,
                          any_of({adding::to_table, adding::to_compact_table}), any_of({1, 40}),
                          any_of({32, 256}), times,
                          groups) == group_summaries(values, ids, groups, times));
  });
}

TEST_F(InKernels, TheCompactFormNeedsSparesOnlyForOddValues) {
  EXPECT_LE(compact_bytes(1'000'000), 64'000'000U);
  sample_column values{type::float64()};
  for (double const value :
       {0x1.0000000000001p-126, -0x1.fffffffffffffp75, 0.0, 1e-300, 1e300, std::nan("")})
    values.push_float(value);
  auto const bytes = bytes_of(values);
  std::vector const ids{0, 1, 2, 3, 4, 5};
  auto const sums = [&](std::size_t spares) {
    return atomic_sums({bytes.data(), ids.size(), type::float64()}, ids, 6,
                       adding::to_compact_table, 1, 32, 1, spares);
  };
  EXPECT_EQ(sums(3), group_summaries(values, ids, 6));
  EXPECT_TRUE(fails_with(errc::overflow, "more than 2 groups met a NaN", [&] { sums(2); }));
  EXPECT_TRUE(fails_with(errc::overflow, "raise compact::spare_groups", [&] { sums(0); }));
}

TEST_F(InKernels, OneRowAddsToSeveralGroups) {
  property([] {
    int const groups = any_of({1, 8, 70'000});
    sample_column const values = any_values(type::float64(), any_length());
    auto const ids = any_ids(values.size(), groups);
    std::vector<double> doubles(values.size());
    tally negated;
    for (std::size_t row = 0; row < values.size(); ++row) {
      std::memcpy(&doubles[row], values.bits(row).data(), sizeof(double));
      exact const& x = *values[row];
      negated.add({-x.value, x.undefined, x.minus_infinity, x.plus_infinity});
    }
    auto right = group_summaries(values, ids, groups);
    right.push_back(negated.shown(values.type()));
    RC_ASSERT(computed_double_entries(doubles, ids, groups) == right);
  });
}

TEST_F(InKernels, TransformSumIsExactInAnyLaunch) {
  property([] {
    sample_column const values = any_values(any_kernel_type(), any_length());
    detail::launch_limits const limits{any_of({0, 1, 3}), any_of({0, 32, 96}),
                                       any_of<std::size_t>({0, 61 << 10})};
    RC_ASSERT(computed_sum(values.place(cpu{1}), values.size(), limits) == whole_summary(values));
  });
}

TEST_F(InKernels, TransformGroupByIsExactWithAnyCache) {
  property([] {
    int const groups = any_of({1, 8, 700, 2000, 6000, 15'000, 70'000});
    sample_column const values = any_values(any_kernel_type(), any_length());
    auto const ids = any_ids(values.size(), groups);
    detail::launch_limits const limits{any_of({0, 1, 3}), any_of({0, 32, 96}),
                                       any_of<std::size_t>({0, 61 << 10})};
    RC_ASSERT(computed_groups(values.place(cpu{1}), ids, values.size(), groups, limits,
                              any_between(0, 3) == 0) == group_summaries(values, ids, groups));
  });
}

TEST_F(InKernels, BillionsOfAdditionsNeedNoUpkeep) {
  constexpr std::size_t rows = 4099;
  constexpr std::uint64_t times = (std::uint64_t{1} << 20) + 1;
  for (type const of : {type::of<money>(), type::of<double>()}) {
    sample_column const values = large_values(of, rows);
    auto const bytes = bytes_of(values);
    column_view const view{bytes.data(), rows, of};
    EXPECT_EQ(computed_sum(view, rows * times), whole_summary(values, times));
    std::vector<int> ids(rows);
    ids[5] = 1;
    EXPECT_EQ(computed_groups(view, ids, rows * times, 2), group_summaries(values, ids, 2, times));
    tally sum;
    for (std::size_t row = 0; row < rows; ++row)
      sum.add(*values[row], row == 0 ? 2 * times : times);
    EXPECT_EQ(repeated_atomic_sum(view, times, is_float(of) ? adding::to_global : adding::to_table),
              sum.shown(of));
  }
}

TEST_F(InKernels, TransformsTakeIteratorsLambdasAndBareStreams) {
  std::vector const amounts{cents(150), cents(-25), cents(power(10, 37)), cents(7)};
  EXPECT_EQ(iterated_sum(amounts), cents(power(10, 37) + 132));
  EXPECT_EQ(iterated_sum({}), money{});
  EXPECT_EQ(iterated_groups(amounts, {2, 0, 2, 0}, 4),
            (std::vector{cents(-18), money{}, cents(power(10, 37) + 150), money{}}));
  big const n = 3'000'000'000;
  EXPECT_EQ(to_string(sum_of_squares(3'000'000'000)), ((n - 1) * n * (2 * n - 1) / 6).str());
  EXPECT_EQ(widened_sum({0x1p100F, 0x1p-149F, -0x1p100F, 0x1p-126F}), 0x1.000002p-126);
}

TEST_F(InKernels, TransformsNameWhatWentWrong) {
  money const most = std::numeric_limits<money>::max();
  EXPECT_TRUE(fails_with(errc::overflow, "the total, 1999", [&] { iterated_sum({most, most}); }));
  EXPECT_TRUE(fails_with(errc::invalid_value, "1 of its inputs", [&] {
    iterated_sum({most, money::invalid()});
  }));
  EXPECT_TRUE(fails_with(errc::overflow, "group 1, 1999", [&] {
    iterated_groups({most, most, most}, {1, 0, 1}, 2);
  }));
  EXPECT_TRUE(
      fails_with(errc::bad_argument, "2 values had a group outside [0, 2), such as -1", [&] {
        iterated_groups({most, most, most}, {-1, 0, 2}, 2);
      }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "such as 7",
                         [&] { atomic_sums(std::vector{most}, {7}, 7, adding::to_table, 1, 32); }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "device memory", sum_into_host_memory));
}

TEST(Pointers, AnotherGpusMemoryIsRefused) {
  EXPECT_TRUE(reaches_memory_of(0));
  EXPECT_FALSE(reaches_memory_of(1));
}

// With 9,000 groups the cache takes all the shared memory that is left.
TEST_F(InKernels, AFunctionMayHaveMuchStaticSharedMemory) {
  constexpr std::size_t rows = 200'000;
  for (int const groups : {3, 9000}) {
    std::vector<std::int64_t> wanted(1 + groups);
    for (std::size_t row = 0; row < rows; ++row) wanted[0] += row, wanted[1 + row % groups] += row;
    EXPECT_EQ(sums_beside_static_shared_memory(rows, groups),
              std::vector<double>(wanted.begin(), wanted.end()));
  }
}

TEST_F(InKernels, ALaneWithNoDigitTouchesNoWord) {
  EXPECT_EQ(words_touched_by_three_digits(), (std::vector{0, 0, 1, 1, 1, 0, 0, 0}));
}

TEST_F(InKernels, AsyncCallsReplayInAGraph) {
  property([] {
    type const of = any_kernel_type();
    std::size_t const rows = 1 + any_length(13);
    int const groups = any_of({1, 30});
    auto const run = capture_graph(of, rows, groups);
    for (int round = 0; round < 3; ++round) {
      sample_column const values = any_values(of, rows);
      auto const ids = any_ids(rows, groups);
      replay const got = run(values.place(cpu{1}), ids);
      tally sum;
      for (std::size_t row = 0; row < rows; ++row) {
        RC_ASSERT(got.exclusive[row] == (row == 0 ? sum.total(of) : got.inclusive[row - 1]));
        sum.add(*values[row]);
        RC_ASSERT(got.inclusive[row] == sum.total(of));
      }
      RC_ASSERT(got.sum == sum.shown(of));
      RC_ASSERT(got.computed_sum == sum.shown(of));
      RC_ASSERT(got.scanned == sum.shown(of));
      auto const by_group = group_summaries(values, ids, groups);
      for (int group = 0; group < groups; ++group)
        RC_ASSERT(got.groups[group] == by_group[group].total);
    }
  });
}

TEST_F(InKernels, DecimalsAreElementsForThrustAndCub) {
  random_values random{1};
  std::vector<big> coefficients(50'000);
  for (big& coefficient : coefficients) coefficient = random.coefficient(power(10, 32));
  auto const as_money = [](std::vector<big> const& all) {
    std::vector<money> amounts(all.size());
    std::ranges::transform(all, amounts.begin(), cents);
    return amounts;
  };
  library_results const got = through_thrust_and_cub(as_money(coefficients));
  std::vector<big> prefixes(coefficients.size());
  std::partial_sum(coefficients.begin(), coefficients.end(), prefixes.begin());
  std::sort(coefficients.begin(), coefficients.end());
  EXPECT_EQ(got.thrust_sorted, as_money(coefficients));
  EXPECT_EQ(got.radix_sorted, as_money(coefficients));
  EXPECT_EQ(got.scanned, as_money(prefixes));
  EXPECT_EQ(got.thrust_sum, cents(prefixes.back()));
  EXPECT_EQ(got.cub_sum, cents(prefixes.back()));
  EXPECT_EQ(got.lowest, cents(coefficients.front()));
  EXPECT_EQ(got.highest, cents(coefficients.back()));
}

}  // namespace
}  // namespace crossfoot::test
