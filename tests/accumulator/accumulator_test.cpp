#include "accumulator/accumulator_case.hpp"
#include "support/apply.hpp"
#include "support/columns.hpp"

namespace crossfoot::test {
namespace {

template <class T>
void check_type(bool on_device) {
  constexpr int capacity = accumulator_case<T>::capacity;
  constexpr type of = type::of<T>();
  random_values random;
  std::vector<accumulator_case<T>> cases(20);
  sample_column column = any_column(of, cases.size() * capacity, {.nulls = false});
  if (detail::fixed_point<T>) column.spoil(random.below(column.size()), random);
  placed_column const bytes = column.place(cpu{1});
  for (std::size_t i = 0; i < cases.size(); ++i) {
    auto& one = cases[i];
    std::memcpy(static_cast<void*>(one.values),
                static_cast<char const*>(bytes.view.data()) +
                    (bytes.view.offset() + i * capacity) * sizeof(T),
                sizeof one.values);
    one.size = random.between(0, capacity);
    one.split = random.between(0, one.size);
    for (bool& subtracted : one.subtracted) subtracted = random.one_in(3);
  }
  run_cases(on_device, cases);

  for (std::size_t i = 0; i < cases.size(); ++i) {
    auto const& one = cases[i];
    exact sum;
    std::uint64_t undefined = 0, plus = 0, minus = 0;
    for (int j = 0; j < one.size; ++j) {
      exact row = *column[i * capacity + j];
      if (one.subtracted[j])
        row = {-row.value, row.undefined, row.minus_infinity, row.plus_infinity};
      sum += row;
      undefined += row.undefined;
      plus += row.plus_infinity;
      minus += row.minus_infinity;
    }
    if (auto const total = expected(sum, total_type_of(of))) {
      RC_ASSERT(scalar(total_type_of(of), &one.total) == *total);
    } else {
      RC_ASSERT(to_big(one.total) == -power(2, 127));
    }
    if constexpr (!std::is_floating_point_v<T>) {
      if (!sum.undefined && radix_of(of) == 10) {
        RC_ASSERT(to_string(one.whole) == decimal_text(sum.value, of.scale()));
      }
    }
    RC_ASSERT(one.whole.count() == static_cast<std::uint64_t>(one.size));
    RC_ASSERT((is_float(of) ? one.whole.nan_count() : one.whole.invalid_count()) == undefined);
    RC_ASSERT(one.whole.positive_infinity_count() == plus);
    RC_ASSERT(one.whole.negative_infinity_count() == minus);
    RC_ASSERT(one.merged_is_equal);
    RC_ASSERT(one.difference_is_equal);
  }
}

class Accumulator : public BackendTest {};
CROSSFOOT_ON_BOTH(Accumulator);

TEST_P(Accumulator, FixedPointTotalIsExactInAnyOrderAndSplit) {
  property([] {
    check_type<decimal<2>>(GetParam() == place::gpu);
    check_type<decimal64<4>>(GetParam() == place::gpu);
    check_type<decimal32<-1>>(GetParam() == place::gpu);
    check_type<binary_fixed<32>>(GetParam() == place::gpu);
    check_type<std::int32_t>(GetParam() == place::gpu);
    check_type<std::int64_t>(GetParam() == place::gpu);
  });
}

TEST_P(Accumulator, FloatTotalIsRoundedOnceInAnyOrderAndSplit) {
  property([] {
    check_type<float>(GetParam() == place::gpu);
    check_type<double>(GetParam() == place::gpu);
  });
}

TEST(AccumulatorLimits, PrintsATotalThatDoesNotFit) {
  auto const most = decimal<0>::parse(std::string(38, '9'));
  accumulator<decimal<0>> sum;
  (sum += most) += most;
  EXPECT_EQ(to_string(sum), "199999999999999999999999999999999999998");
  EXPECT_FALSE(sum.total().valid());
  sum += decimal<0>::invalid();
  EXPECT_TRUE(
      fails_with(errc::invalid_value, "1 of its inputs", [&] { std::ignore = to_string(sum); }));
}

TEST(AccumulatorLimits, HoldsTheLargestValueAsOftenAsItCanCount) {
  accumulator<double> floats;
  accumulator<binary_fixed<0>> fixed;
  floats -= std::numeric_limits<double>::max();
  fixed += binary_fixed<0>::from_coefficient(from_big<int128>(power(2, 127) - 1));
  for (int i = 0; i < 63; ++i) {
    floats += floats;
    fixed += fixed;
  }
  EXPECT_EQ(floats.total(), -HUGE_VAL);
  EXPECT_EQ(to_string(fixed), ((power(2, 127) - 1) << 63).str());
  EXPECT_TRUE(std::isnan((floats += floats).total()));
  EXPECT_NE((fixed += fixed).invalid_count(), 0U);
  EXPECT_TRUE(std::isnan((floats += std::numeric_limits<double>::quiet_NaN()).total()));
  EXPECT_TRUE(std::isnan((floats += floats).total()));
  EXPECT_EQ(floats.count(), std::numeric_limits<std::uint64_t>::max());
}

template <class T, class Value>
concept addable = requires(accumulator<T> sum, Value value) {
  sum += value;
};

static_assert(addable<double, float> && addable<double, int> && addable<std::int64_t, int>);
static_assert(!addable<float, double> && !addable<int, float> && !addable<decimal<2>, double>);
static_assert((accumulator<double>{} += 0.5).total() == 0.5);

}  // namespace
}  // namespace crossfoot::test
