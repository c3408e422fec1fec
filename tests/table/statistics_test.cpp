// Outputs beyond counts and sums: extremes, means, spreads, products and floats.
#include <crossfoot/table/totals.hpp>

#include "support/backends.hpp"
#include "support/values.hpp"
#include "table/batches.hpp"

namespace crossfoot::test {
namespace {

class TableStatistics : public BackendTest {};
CROSSFOOT_ON_BOTH(TableStatistics);

table::totals totals_of(executor const& on, table::query const& asked,
                        std::vector<arrow_field> const& fields) {
  arrow_batch const rows{fields};
  table::totals state{on, asked, rows.schema()};
  state.add(rows.schema(), rows.array());
  return state;
}

big rounded(rational const& value, int scale, rounding mode) {
  return round_to_integer(value * unit_of(10, scale), mode).value();
}

constexpr int extra_scale = 3;

table::query every_statistic(std::optional<table::factor> const& times, rounding mode) {
  table::query asked{{"key"}, {}, true};
  for (statistic const& what :
       {stat::count, times ? stat::dot : stat::sum, stat::abs_sum, stat::min, stat::max,
        stat::mean(extra_scale, mode), stat::population_variance(extra_scale, mode),
        stat::population_stddev(extra_scale, rounding::floor), stat::variance(extra_scale, mode),
        stat::stddev(extra_scale, rounding::floor)}) {
    asked.outputs.push_back({"", "amount", what, times, true});
  }
  return asked;
}

/// What `every_statistic` gives for a group whose values have this scale.
arrow_row wanted_row(int key, std::vector<rational> const& values, int scale, rounding mode) {
  rational sum;
  rational abs_sum;
  for (rational const& value : values) {
    sum += value;
    abs_sum += abs(value);
  }
  auto const exact = [&](rational const& value) { return rounded(value, scale, rounding::exact); };
  arrow_row row{big{key}, big{values.size()}, exact(sum), exact(abs_sum)};
  if (!values.empty()) {
    rational const mean = sum / values.size();
    auto const [least, most] = std::minmax_element(values.begin(), values.end());
    row.insert(row.end(), {exact(*least), exact(*most), rounded(mean, scale + extra_scale, mode)});
    rational squares;
    for (rational const& value : values) squares += (value - mean) * (value - mean);
    for (std::size_t const divisor : {values.size(), values.size() - 1}) {
      if (divisor == 0) break;
      rational const variance = squares / divisor;
      row.emplace_back(rounded(variance, 2 * scale + extra_scale, mode));
      row.emplace_back(sqrt(rounded(variance, 2 * (scale + extra_scale), rounding::floor)));
    }
  }
  row.resize(11);
  return row;
}

/// Up to 10 digits, so that a product has at most 32 at any scale that is drawn.
arrow_field any_numbers(std::string name, int scale, std::size_t rows) {
  random_values random;
  arrow_field made{std::move(name),
                   "d:18," + std::to_string(scale) + any_of<std::string>({"", ",64"}),
                   {},
                   random.below(20)};
  while (made.cells.size() < rows) {
    made.cells.push_back(random.one_in(5) ? arrow_cell{} : random.coefficient(power(10, 10) - 1));
  }
  return made;
}

/// The value of a cell of `any_numbers`.
rational value_at(arrow_field const& field, std::size_t row, int scale) {
  return std::get<big>(*field.cells[row]) * unit_of(10, -scale);
}

TEST_P(TableStatistics, AnyScalesProductsAndMergesRoundOnce) {
  property([] {
    auto const mode = any_of({rounding::half_even, rounding::half_up, rounding::ceiling});
    auto const times = any_of<std::optional<table::factor>>(
        {std::nullopt, table::factor{"rate"}, table::factor{"rate", 1, mode}});
    table::query const asked = every_statistic(times, mode);
    std::map<int, std::vector<rational>> groups;
    std::vector<table::totals> states;
    int amount_scale = -2;
    int rate_scale = -2;
    for (auto batches = any_between(1, 4); batches > 0; --batches) {
      std::size_t const rows = any_of({0, 1, 5, 40});
      int const scales[] = {any_of({-2, 0, 1, 4}), any_of({-2, 0, 1, 4})};
      amount_scale = std::max(amount_scale, scales[0]);
      rate_scale = std::max(rate_scale, scales[1]);
      arrow_field keys{"key", "i", {}};
      arrow_field const amounts = any_numbers("amount", scales[0], rows);
      arrow_field const rates = any_numbers("rate", scales[1], rows);
      for (std::size_t row = 0; row < rows; ++row) {
        auto const key = static_cast<int>(any_between(0, 5));
        keys.cells.emplace_back(big{key});
        std::vector<rational>& values = groups[key];
        if (!amounts.cells[row] || (times && !rates.cells[row])) continue;
        rational value = value_at(amounts, row, scales[0]);
        if (times) value *= value_at(rates, row, scales[1]);
        values.push_back(times && times->line_scale ? rational{rounded(value, 1, mode), 10}
                                                    : value);
      }
      arrow_batch const made{{keys, amounts, rates}};
      if (states.empty() || any_of({false, true})) {
        states.emplace_back(any_of({false, true}) ? plain() : cpu{1}, asked, made.schema());
      }
      states.back().add(made.schema(), made.array());
    }
    for (table::totals const& other : std::span{states}.subspan(1)) states.front().merge(other);

    int const scale = times ? times->line_scale.value_or(amount_scale + rate_scale) : amount_scale;
    std::vector<arrow_row> wanted;
    for (auto const& [key, values] : groups) wanted.push_back(wanted_row(key, values, scale, mode));
    table::batch const result = states.front().result();
    RC_ASSERT(read_fields(result)[7] ==
              ":d:76," + std::to_string(2 * scale + extra_scale) + ",256");
    bool const equal = read_rows(result) == wanted;
    RC_ASSERT(equal);
  });
}

TEST_P(TableStatistics, ANamedScaleStaysWhenTheColumnsGrows) {
  table::query const asked{{},
                           {{"mean", "amount", stat::mean(1, rounding::up)},
                            {"sum", "amount", stat::sum.as(type::decimal64(0))}}};
  table::totals state = totals_of(plain(), asked, {{"amount", "i", {big{1}}}});
  state.merge(totals_of(plain(), asked, {{"amount", "d:9,3", {big{1}}}}));
  EXPECT_EQ(read_fields(state.result()),
            (std::vector<std::string>{"mean:d:38,1", "sum:d:18,3,64"}));
  EXPECT_TRUE((read_rows(state.result()).at(0) == arrow_row{big{6}, big{1001}}));
}

TEST_P(TableStatistics, FloatsAreRoundedOnce) {
  table::query const asked{{},
                           {{"sum", "x", stat::sum},
                            {"min", "x", stat::min},
                            {"mean", "x", stat::mean()},
                            {"dot", "x", stat::dot, table::factor{"y"}}},
                           true};
  auto const bits = [](double value) { return arrow_cell{to_big(value)}; };
  table::totals state = totals_of(
      plain(), asked,
      {{"x", "g", {bits(1e300), bits(1), {}}}, {"y", "g", {bits(1e300), bits(7), bits(2)}}});
  state.merge(totals_of(cpu{1}, asked, {{"x", "g", {bits(-1e300)}}, {"y", "g", {bits(1e300)}}}));
  EXPECT_TRUE((read_rows(state.result()).at(0) ==
               arrow_row{bits(1), bits(-1e300), bits(nearest<double>(1, 3)), bits(7)}));
}

TEST_P(TableStatistics, OnlyAnExactSumTakesProductsOfMoreThan38Digits) {
  big const large = power(10, 30);
  std::vector<arrow_field> const fields{{"amount", "d:38,0", {big{1}, large}},
                                        {"rate", "d:38,0", {big{2}, large}}};
  auto const of = [&](statistic const& what) {
    return totals_of(plain(), {{}, {{"", "amount", what, table::factor{"rate"}}}, true}, fields);
  };
  EXPECT_TRUE((read_rows(of(stat::sum).result()).at(0) == arrow_row{large * large + 2}));
  auto const failure = error_of([&] { of(stat::max); });
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->code(), errc::overflow);
  EXPECT_EQ(failure->index(), 1U);
}

TEST_P(TableStatistics, AProductMustFitAtTheScaleOfAMerge) {
  table::query const asked{{}, {{"", "amount", stat::min, table::factor{"rate"}}}};
  table::totals state =
      totals_of(plain(), asked,
                {{"amount", "d:38,1", {-power(10, 18)}}, {"rate", "d:38,0", {power(10, 19)}}});
  table::totals const finer_rates =
      totals_of(plain(), asked, {{"amount", "i", {big{1}}}, {"rate", "d:38,1", {big{1}}}});
  EXPECT_TRUE(fails_with(errc::overflow, "amount times rate", [&] { state.merge(finer_rates); }));
}

TEST(Table, UnsuitableOutputsAreNamed) {
  auto const refused = [](char const* cause, table::output const& wanted) {
    EXPECT_TRUE(fails_with(errc::bad_argument, cause, [&] {
      totals_of(cpu{1}, {{}, {wanted}}, {{"amount", "i", {big{1}}}, {"x", "g", {big{0}}}});
    }));
  };
  refused("argmax depends on the order", {"", "amount", stat::argmax});
  refused("two columns", {"", "amount", stat::dot});
  refused("(scale, rounding)", {"", "amount", stat::mean()});
  refused("cannot multiply", {"", "amount", stat::dot, table::factor{"x"}});
  refused("only an exact sum", {"", "x", stat::max, table::factor{"x"}});
}

}  // namespace
}  // namespace crossfoot::test
