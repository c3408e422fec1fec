#include <crossfoot/crossfoot.hpp>

#include "support/columns.hpp"

namespace crossfoot::test {
namespace {

class DenseGroups : public BackendTest {};
CROSSFOOT_ON_BOTH(DenseGroups);

TEST_P(DenseGroups, SumsAreExact) {
  property([] {
    std::size_t const rows = any_length();
    std::size_t const groups = any_of({1, 2, 37, 1000, 12000, 70000});
    sample_column const column =
        any_column(any_of({type::decimal128(2), type::decimal64(2), type::int32()}), rows);
    sample_column ids{any_of({type::int32(), type::int64()})};
    random_values random;
    std::vector<exact> sums(groups);
    for (std::size_t row = 0; row < rows; ++row) {
      std::size_t const id = random.one_in(2) ? groups - 1 : random.below(groups);
      ids.push(id);
      if (column[row]) sums[id] += *column[row];
    }
    executor const on = any_executor();
    type const wide = type::decimal256(column.type().scale());
    placed_column const keys = ids.place(on), values = column.place(on);
    auto const totals =
        rows_of(group_by(on, {keys, groups}, {{values, stat::sum.as(wide)}}).result(0));
    RC_ASSERT(totals.size() == groups);
    for (std::size_t id = 0; id < groups; ++id) {
      if (sums[id].value != 0 || id % 50 == 0) RC_ASSERT(totals[id] == expected(sums[id], wide));
    }
  });
}

TEST_P(DenseGroups, ThreeColumnsUnderContention) {
  std::vector<int> ids;
  std::vector<decimal<2>> columns[3];
  big sums[3][4];
  for (int i = 0; i < 1'000'000; ++i) {
    ids.push_back(i % 4);
    for (int c = 0; c < 3; ++c) {
      int const cents = 100 * (100 + i % 7) + (13 * c + i) % 100;
      columns[c].push_back(decimal<2>::from_coefficient(cents));
      sums[c][i % 4] += cents;
    }
  }
  grouped const groups =
      group_by(plain(), {ids, 4},
               {{columns[0], stat::sum}, {columns[1], stat::sum}, {columns[2], stat::sum}});
  EXPECT_EQ(to_string(groups.result(0).at(0)), "25869998.00");
  EXPECT_EQ(to_string(groups.result(0).at(3)), "25877497.00");
  for (int c = 0; c < 3; ++c) {
    for (int id = 0; id < 4; ++id)
      EXPECT_EQ(to_big(groups.result(c).to_host<decimal<2>>()[id]), sums[c][id]);
  }
}

TEST_P(DenseGroups, ErrorsNameTheRowOrTheGroup) {
  auto const most = decimal<0>::parse(std::string(38, '9'));
  auto const total = [](std::vector<int> const& ids, std::vector<decimal<0>> const& values) {
    return [=] { std::ignore = group_by(plain(), {ids, 3}, {{values, stat::sum}}); };
  };
  EXPECT_TRUE(fails_with(errc::overflow, "the sum of group 2 does not fit",
                         total({2, 0, 2}, {most, most, most})));
  EXPECT_TRUE(fails_with(errc::bad_argument, "row 1 lies outside [0, 3)",
                         total({0, 3, -1}, {most, most, most})));
  EXPECT_TRUE(
      fails_with(errc::invalid_value, "row 1 ", total({0, 1}, {most, decimal<0>::invalid()})));
  EXPECT_TRUE(fails_with(errc::bad_argument, "differ in length", total({0, 1}, {most})));
}

}  // namespace
}  // namespace crossfoot::test
