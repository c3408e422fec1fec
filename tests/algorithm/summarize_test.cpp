#include <crossfoot/crossfoot.hpp>

#include "support/statistics.hpp"

namespace crossfoot::test {
namespace {

class Summarize : public BackendTest {};
CROSSFOOT_ON_BOTH(Summarize);

TEST_P(Summarize, EveryStatisticIsRoundedOnce) {
  for (int const largest_power : {4, 8, 13}) {
    property([&] {
      std::vector<std::size_t> rows(any_length(largest_power));
      std::iota(rows.begin(), rows.end(), 0);
      executor const on = any_executor();
      sample_aggregates const asked{on, rows.size()};
      std::vector<scalar> right;
      for (std::size_t i = 0; i < asked.size(); ++i) {
        verdict const one = asked.expected(i, rows);
        if (auto const* const failure = std::get_if<errc>(&one)) {
          RC_ASSERT(fails_with(*failure, "summarize: the ",
                               [&] { std::ignore = summarize(on, asked.all()); }));
          return;
        }
        right.push_back(std::get<scalar>(one));
      }
      RC_ASSERT(summarize(on, asked.all()) == right);
    });
  }
}

TEST_P(Summarize, TypedFormsGiveValuesOrNothing) {
  std::vector const prices{19.99_dec, 5.00_dec, 5.00_dec};
  std::vector const quantities{3, 1, -1};
  std::vector<double> const close{1000000001, 1000000002, 1000000003}, none;
  EXPECT_EQ(dot(plain(), prices, quantities), 59.97_dec);
  EXPECT_EQ(mean<4>(plain(), prices, rounding::half_even), 9.9967_dec);
  EXPECT_EQ(stddev<3>(plain(), quantities, rounding::exact), 2.000_dec);
  EXPECT_EQ(min(plain(), prices)->index, 1U);
  EXPECT_EQ(max(plain(), prices)->value, 19.99_dec);
  EXPECT_EQ(variance(plain(), close), 1.0);
  EXPECT_EQ(population_variance<float>(plain(), close), 2.0F / 3);
  EXPECT_EQ(dot(plain(), std::vector{1e200, 1.0, -1e200}, std::vector{1e200, 0x1p-1074, 1e200}),
            0x1p-1074);
  EXPECT_FALSE(mean(plain(), none));
  EXPECT_FALSE(min(plain(), none));
  EXPECT_FALSE(variance(plain(), std::vector{1.0}));

  std::uint8_t const nulls = 0;
  EXPECT_EQ(count(plain(), {prices, &nulls}), 0U);
  EXPECT_TRUE(summarize(plain(), {{{prices, &nulls}, stat::mean(2, rounding::up)}})[0].is_null());
}

TEST_P(Summarize, SpecialFloatsFollowThePromise) {
  EXPECT_EQ(min(plain(), std::vector{0.0, -0.0, 0.0})->index, 1U);
  EXPECT_EQ(max(plain(), std::vector{-0.0F, 0.0F, 0.0F})->index, 1U);
  EXPECT_EQ(max(plain(), std::vector<double>{HUGE_VAL, -NAN, NAN})->index, 1U);
  EXPECT_TRUE(std::isnan(dot(plain(), std::vector{0.0}, std::vector{HUGE_VAL})));
  EXPECT_EQ(dot(plain(), std::vector{-2.0}, std::vector{HUGE_VAL}), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(*variance(plain(), std::vector{1.0, HUGE_VAL})));
  EXPECT_EQ(stddev(plain(), std::vector{1e308, -1e308, 0.0}), 1e308);
}

TEST_P(Summarize, ErrorsNameTheCause) {
  std::vector const amounts{1.00_dec, decimal<2>::invalid()};
  std::vector const floats{1.0, 2.0};
  auto const asking = [](aggregate const& one) {
    return [=] { std::ignore = summarize(plain(), {one}); };
  };
  for (statistic const& what : {stat::max, stat::abs_sum, stat::variance(2, rounding::up)}) {
    EXPECT_TRUE(fails_with(errc::invalid_value, "row 1 ", asking({amounts, what})));
  }
  EXPECT_TRUE(fails_with(errc::invalid_value, "row 1 ", asking({amounts, amounts, stat::dot})));
  EXPECT_TRUE(fails_with(errc::bad_argument, "stat::mean(scale, rounding)",
                         asking({amounts, stat::mean()})));
  EXPECT_TRUE(
      fails_with(errc::bad_argument, "no scale", asking({floats, stat::mean(2, rounding::up)})));
  EXPECT_TRUE(
      fails_with(errc::bad_argument, "cannot multiply", asking({amounts, floats, stat::dot})));
  EXPECT_TRUE(fails_with(errc::bad_argument, "two columns", asking({amounts, stat::dot})));
}

}  // namespace
}  // namespace crossfoot::test
