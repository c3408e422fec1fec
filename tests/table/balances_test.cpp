#include <crossfoot/table/balances.hpp>

#include "support/backends.hpp"
#include "support/values.hpp"
#include "table/batches.hpp"

namespace crossfoot::test {
namespace {

class TableBalances : public BackendTest {};
CROSSFOOT_ON_BOTH(TableBalances);

struct posting {
  arrow_row keys;
  std::tuple<bool, bool, arrow_cell> order;  ///< Opening rows come first, and null days last.
  big amount;                                ///< At scale 6.
};

/// The balance at `scale` of each row that is no opening one.
std::vector<arrow_row> expected_balances(std::vector<posting> const& rows, int scale) {
  std::multimap<decltype(posting::order), std::size_t> sorted;  // Equal keys stay in order.
  for (std::size_t row = 0; row < rows.size(); ++row) sorted.emplace(rows[row].order, row);
  std::map<arrow_row, big> totals;
  std::map<std::size_t, big> by_row;
  for (auto const& [order, row] : sorted) {
    totals[rows[row].keys] += rows[row].amount;
    if (std::get<0>(order)) by_row[row] = totals[rows[row].keys];
  }
  std::vector<arrow_row> balances;
  for (auto const& entry : by_row) balances.push_back({big{entry.second / power(10, 6 - scale)}});
  return balances;
}

/// The amounts come last. At scale 6, each has at most 38 digits.
std::vector<arrow_field> any_fields(random_values& random, int scale) {
  std::vector<arrow_field> fields{
      {"name", any_of<std::string>({"u", "U", "vu"}), {}},
      {"desk", "l", {}, 0, any_of<std::string>({"", "i"})},
      {"day", "tdD", {}},
      {"amount", scale == 0 ? "l" : "d:38," + std::to_string(scale), {}}};
  big const limit = (scale == 0 ? power(2, 63) : power(10, 32 + scale)) - 1;
  for (auto rows = any_between(0, 200); rows > 0; --rows) {
    arrow_row const row{std::string(random.below(3), 'a'), big{random.between(0, 2)},
                        big{random.between(-4, 4)}, random.coefficient(limit)};
    for (std::size_t index = 0; index < fields.size(); ++index) {
      fields[index].cells.push_back(random.one_in(8) ? arrow_cell{} : row[index]);
    }
  }
  for (arrow_field& field : fields) field.offset = random.below(11);
  return fields;
}

TEST_P(TableBalances, EveryRowIsExactForAnyBatchesScalesOrderAndOpenings) {
  property([] {
    random_values random;
    table::balance_query asked{"amount", {"name", "desk"}, {}, true};
    asked.by.resize(any_between(0, 2));
    if (any_of({false, true})) asked.order_by = "day";
    table::balances state{any_executor(), asked, arrow_batch{any_fields(random, 0)}.schema()};
    std::vector<posting> rows;
    int largest_scale = 0;
    for (auto batches = any_between(0, 4); batches > 0; --batches) {
      int const scale = any_of({0, 2, 6});
      bool const is_opening = random.one_in(3);
      largest_scale = std::max(largest_scale, scale);
      std::vector<arrow_field> fields = any_fields(random, scale);
      for (std::size_t row = 0; row < fields[0].cells.size(); ++row) {
        arrow_row keys{fields[0].cells[row], fields[1].cells[row]};
        keys.resize(asked.by.size());
        arrow_cell const day = asked.order_by ? fields[2].cells[row] : arrow_cell{};
        big const amount = std::get<big>(fields[3].cells[row].value_or(big{0}));
        rows.push_back({keys, {!is_opening, !day, day}, amount * power(10, 6 - scale)});
      }
      if (is_opening) fields.erase(fields.begin() + 2);
      arrow_batch const batch{fields};
      if (is_opening) {
        state.add_opening(batch.schema(), batch.array());
      } else {
        state.add(batch.schema(), batch.array());
      }
    }
    table::batch const result = state.result();
    RC_ASSERT(read_fields(result).at(0) ==
              "balance:d:76," + std::to_string(largest_scale) + ",256");
    RC_ASSERT(bool{read_rows(result) == expected_balances(rows, largest_scale)});
  });
}

TEST_P(TableBalances, ABalanceThatDoesNotFitNamesItsRowOfTheInput) {
  big const most = power(10, 38) - 1;
  arrow_batch const rows{{{"key", "u", {"b", "a", "a", "b"}},
                          {"day", "i", {big{1}, big{3}, big{2}, big{0}}},
                          {"amount", "d:38,0", {big{1}, big{1}, most, big{1}}}}};
  table::balances state{plain(), {"amount", {"key"}, "day"}, rows.schema()};
  state.add(rows.schema(), rows.array());
  auto const finish = [&] { (void)state.result(); };
  ASSERT_TRUE(fails_with(errc::overflow, "row 1, the balance of the group key = \"a\"", finish));
  EXPECT_EQ(error_of(finish)->index(), 1U);

  arrow_batch const opening{{{"key", "u", {"a"}}, {"amount", "i", {big{-1}}}}};
  state.add_opening(opening.schema(), opening.array());
  std::vector<arrow_row> const wanted{{big{2}}, {most}, {big{most - 1}}, {big{1}}};
  EXPECT_TRUE(read_rows(state.result()) == wanted);
}

TEST(Table, BalancesNameAMissingColumn) {
  arrow_batch const rows{{{"amount", "i", {}}}};
  EXPECT_TRUE(fails_with(errc::bad_argument, "balance: no column is named \"day\"", [&] {
    table::balances const state{cpu{}, {"amount", {}, "day"}, rows.schema()};
  }));
}

}  // namespace
}  // namespace crossfoot::test
