// Saved states, and totals that follow from a state.
#include <crossfoot/table/totals.hpp>

#include "support/backends.hpp"
#include "table/batches.hpp"

namespace crossfoot::test {
namespace {

class TableState : public BackendTest {};
CROSSFOOT_ON_BOTH(TableState);

table::totals totals_of(executor const& on, table::query const& asked,
                        std::vector<arrow_field> const& fields) {
  arrow_batch const rows{fields};
  table::totals state{on, asked, rows.schema()};
  state.add(rows.schema(), rows.array());
  return state;
}

table::totals loaded(executor const& on, table::batch const& saved) {
  return table::totals::load(on, *saved.schema, *saved.array);
}

std::span<char> metadata_of(table::batch const& saved) {
  char* const first = const_cast<char*>(saved.schema->metadata);
  std::int32_t pairs = 0;
  std::memcpy(&pairs, first, sizeof pairs);
  std::size_t size = sizeof pairs;
  for (std::int32_t text = 0, bytes = 0; text < 2 * pairs; ++text, size += sizeof bytes + bytes) {
    std::memcpy(&bytes, first + size, sizeof bytes);
  }
  return {first, size};
}

std::span<char> cells_of(table::batch const& saved) {
  ArrowArray const& cells = *saved.array->children[saved.array->n_children - 1];
  auto const size = static_cast<std::int64_t const*>(cells.buffers[1])[cells.length];
  return {static_cast<char*>(const_cast<void*>(cells.buffers[2])), static_cast<std::size_t>(size)};
}

/// The metadata has the checksum of the keys.
std::string bytes_of(table::totals const& state) {
  table::batch const saved = state.save();
  return std::string{metadata_of(saved).begin(), metadata_of(saved).end()} +
         std::string{cells_of(saved).begin(), cells_of(saved).end()};
}

arrow_cell float_cell(double value) { return big{std::bit_cast<std::int64_t>(value)}; }

table::query every_statistic(bool floats) {
  table::query asked{{"key", "desk"}, {}, true, true};
  for (statistic const& what : {stat::count, stat::sum, stat::abs_sum, stat::min, stat::max,
                                floats ? stat::mean() : stat::mean(3, rounding::half_up),
                                floats ? stat::stddev() : stat::stddev(3, rounding::floor)}) {
    asked.outputs.push_back({"", "amount", what, {}, true});
  }
  asked.outputs.push_back({"", "amount", stat::sum, table::factor{"amount"}});
  return asked;
}

/// Rows `first`, `first + step` and so on of a fixed set.
std::vector<arrow_field> some_rows(std::string const& key_format, std::string const& format,
                                   int first, int step) {
  std::vector<arrow_field> fields{
      {"key", key_format, {}}, {"desk", "u", {}}, {"amount", format, {}}};
  for (int row = first; row < 200; row += step) {
    fields[0].cells.push_back(row % 7 == 0        ? arrow_cell{}
                              : key_format == "u" ? arrow_cell{std::to_string(row % 5)}
                                                  : arrow_cell{big{row % 5 - 2}});
    fields[1].cells.emplace_back(std::string(row % 3, 'x'));
    double const special = row == 8 ? NAN : row == 9 ? -INFINITY : -0.0;
    double const finite = std::ldexp(row % 2 == 0 ? row : -row, row * 37 % 1900 - 1000);
    fields[2].cells.push_back(row % 11 == 0   ? arrow_cell{}
                              : format == "g" ? float_cell(row < 11 && row > 7 ? special : finite)
                                              : arrow_cell{big{row - 90} << (row % 70)});
  }
  return fields;
}

TEST_P(TableState, EqualRowsGiveEqualBytesThatLoadAsTheSameTotals) {
  for (std::string const key : {"u", "c", "l", "tdD", "tsu:UTC", "d:20,3"}) {
    for (std::string const format : {"d:38,2", "g"}) {
      table::query const asked = every_statistic(format == "g");
      table::totals const whole = totals_of(cpu{1}, asked, some_rows(key, format, 0, 1));
      auto const part = [&](int first) {
        return loaded(plain(), totals_of(plain(), asked, some_rows(key, format, first, 3)).save());
      };
      table::totals merged = part(2);
      merged.merge(part(0));
      arrow_batch const rest{some_rows(key, format, 1, 3)};
      merged.add(rest.schema(), rest.array());
      EXPECT_EQ(bytes_of(merged), bytes_of(whole)) << key << ' ' << format;
      EXPECT_EQ(read_rows(merged.result()), read_rows(whole.result()));
      EXPECT_EQ(read_fields(merged.result()), read_fields(whole.result()));
    }
  }
}

TEST_P(TableState, ALoadedStateKeepsItsNotesAndTheLimitOnDigits) {
  table::query const asked{{}, {{"sum", "amount", stat::sum}}};
  big const large = pow(big{10}, 37);
  std::vector<std::string> const notes{"", std::string{"a\0,3:", 5}};
  table::batch const saved =
      totals_of(plain(), asked, {{"amount", "d:38,0", {large, big{-large}}}}).save(notes);
  std::vector<std::string> found;
  table::totals state = table::totals::load(plain(), *saved.schema, *saved.array, &found);
  EXPECT_EQ(found, notes);
  EXPECT_EQ(read_rows(state.result()), (std::vector<arrow_row>{{big{0}}}));
  EXPECT_THROW(state.merge(totals_of(plain(), asked, {{"amount", "d:38,1", {big{1}}}})), error);
}

TEST_P(TableState, AnyAlteredByteIsRefused) {
  table::batch const saved =
      totals_of(plain(), every_statistic(false), some_rows("l", "d:38,2", 1, 50)).save();
  std::span<char> const metadata = metadata_of(saved);
  std::string_view const text{metadata.data(), metadata.size()};
  std::size_t const header = text.find("1:2,3:key,");
  std::size_t const header_end = text.rfind(',') + 1;
  for (std::span<char> const bytes :
       {cells_of(saved), metadata.subspan(header, header_end - header)}) {
    ASSERT_FALSE(bytes.empty());
    for (char& byte : bytes) {
      byte ^= 1;
      try {
        static_cast<void>(loaded(plain(), saved));
        ADD_FAILURE() << "byte " << &byte - bytes.data();
      } catch (error const& cause) {
        EXPECT_EQ(cause.code(), errc::bad_bytes);
      }
      byte ^= 1;
    }
  }
  EXPECT_THROW(static_cast<void>(loaded(plain(), loaded(plain(), saved).result())), error);
}

TEST_P(TableState, RegroupingEqualsTotallingAgain) {
  for (std::string const format : {"d:38,2", "g"}) {
    table::query asked = every_statistic(format == "g");
    table::totals const fine = totals_of(plain(), asked, some_rows("l", format, 0, 1));
    table::batch const keys = fine.keys();
    for (auto const& by : {std::vector<std::string>{"desk"}, {"key"}, {}}) {
      asked.by = by;
      EXPECT_EQ(bytes_of(fine.regroup(by, *keys.schema, *keys.array)),
                bytes_of(totals_of(plain(), asked, some_rows("l", format, 0, 1))));
    }
  }
}

TEST_P(TableState, DifferencesListWhatDiffersOrHasOneSide) {
  table::query const asked{{"key"}, {{"sum", "amount", stat::sum}}};
  auto const side = [&](std::string const& format, arrow_row keys, arrow_row amounts) {
    return totals_of(plain(), asked,
                     {{"key", "l", std::move(keys)}, {"amount", format, std::move(amounts)}});
  };
  big const lowest = -(big{1} << 63);
  table::totals const left = side("d:38,1", {big{3}, big{1}, big{2}}, {big{0}, big{15}, big{7}});
  table::totals const right = side("d:38,2", {big{1}, big{2}, big{4}}, {big{150}, big{71}, lowest});
  EXPECT_EQ(read_rows(left.differences(right)),
            (std::vector<arrow_row>{{big{2}, big{70}, big{71}, big{-1}},
                                    {big{3}, big{0}, {}, big{0}},
                                    {big{4}, {}, lowest, big{-lowest}}}));
  EXPECT_EQ(read_rows(left.nonzero_result()),
            (std::vector<arrow_row>{{big{1}, big{15}}, {big{2}, big{7}}}));

  table::totals const more = side("g", {big{1}, big{1}}, {float_cell(1e300), float_cell(0.5)});
  EXPECT_EQ(
      read_rows(more.differences(side("g", {big{1}}, {float_cell(1e300)}))),
      (std::vector<arrow_row>{{big{1}, float_cell(1e300), float_cell(1e300), float_cell(0.5)}}));
}

}  // namespace
}  // namespace crossfoot::test
