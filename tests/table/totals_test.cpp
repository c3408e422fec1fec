#include <crossfoot/table/balances.hpp>
#include <crossfoot/table/totals.hpp>

#include "support/backends.hpp"
#include "support/values.hpp"
#include "table/batches.hpp"

namespace crossfoot::test {
namespace {

class TableTotals : public BackendTest {};
CROSSFOOT_ON_BOTH(TableTotals);

table::query sum_by(std::vector<std::string> by) {
  return {std::move(by), {{"sum", "amount", stat::sum}}};
}

table::totals totals_of(executor const& on, table::query const& asked,
                        std::vector<arrow_field> const& fields) {
  arrow_batch const rows{fields};
  table::totals state{on, asked, rows.schema()};
  state.add(rows.schema(), rows.array());
  return state;
}

/// Often differs from another in one byte, at any length that the dictionary treats apart.
arrow_cell any_key(random_values& random, std::string const& format) {
  if (random.one_in(8)) return {};
  if (format == "u") {
    std::string text(random.below(random.one_in(2) ? 4 : 36), 'a');
    if (!text.empty()) text[random.below(text.size())] = "\0ab\xc3"[random.below(4)];
    return text;
  }
  big const step = format == "c" ? big{40} : format == "tdD" ? power(2, 29) : power(2, 61);
  return big{step * (format == "L" ? random.between(0, 7) : random.between(-3, 3))};
}

struct amount_type {
  std::string format;
  big limit;
  int scale;
};

/// At scale 6, the largest of these, each has at most 38 digits.
amount_type any_amount_type() {
  return any_of<amount_type>({{"c", 127, 0},
                              {"l", power(2, 63) - 1, 0},
                              {"L", power(2, 64) - 1, 0},
                              {"d:9,2,32", power(10, 9) - 1, 2},
                              {"d:18,-3,64", power(10, 18) - 1, -3},
                              {"d:38,1", power(10, 33) - 1, 1},
                              {"d:38,6", power(10, 38) - 1, 6}});
}

/// What a query over the keys "0", "1", ... should give.
class oracle {
 public:
  void add(std::vector<arrow_field> const& fields, std::size_t first_row, int scale) {
    scale_ = std::max(scale_, scale);
    for (std::size_t row = first_row; row < fields.back().cells.size(); ++row) {
      sort_key keys;
      for (arrow_field const& field : std::span{fields}.first(fields.size() - 1)) {
        keys.emplace_back(!field.cells[row], field.cells[row]);
      }
      group& sums = groups_[keys];
      if (!fields.back().cells[row]) continue;
      big const amount = std::get<big>(*fields.back().cells[row]) * power(10, 6 - scale);
      sums = {sums.count + 1, sums.sum + amount, sums.abs_sum + abs(amount)};
    }
    if (fields.size() == 1) groups_[{}];
  }

  [[nodiscard]] int scale() const { return scale_; }

  [[nodiscard]] std::vector<arrow_row> rows(bool skip_empty_groups) const {
    std::vector<arrow_row> made;
    big const unit = power(10, 6 - scale_);
    for (auto const& [keys, sums] : groups_) {
      if (skip_empty_groups && sums.count == 0 && !keys.empty()) continue;
      arrow_row& row = made.emplace_back();
      for (auto const& key : keys) row.push_back(key.second);
      row.insert(row.end(), {sums.count, sums.sum / unit, sums.abs_sum / unit});
    }
    return made;
  }

 private:
  using sort_key = std::vector<std::pair<bool, arrow_cell>>;  ///< Nulls sort last.
  struct group {
    big count, sum, abs_sum;
  };

  std::map<sort_key, group> groups_;
  int scale_ = -3;
};

/// Keys of these formats in any of their layouts, and then amounts.
std::vector<arrow_field> any_fields(std::vector<std::string> const& key_formats,
                                    amount_type const& amounts, std::size_t rows) {
  random_values random;
  std::vector<arrow_field> fields;
  for (std::string const& format : key_formats) {
    fields.push_back({std::to_string(fields.size()),
                      format == "u" ? any_of<std::string>({"u", "U", "vu"}) : format,
                      {},
                      random.below(20),
                      any_of<std::string>({"", "", "s", "I"})});
    while (fields.back().cells.size() < rows)
      fields.back().cells.push_back(any_key(random, format));
  }
  fields.push_back({"amount", amounts.format, {}, random.below(20)});
  bool const has_nulls = random.one_in(2);
  while (fields.back().cells.size() < rows) {
    big const amount = random.coefficient(amounts.limit);
    fields.back().cells.emplace_back(amounts.format == "L" ? abs(amount) : amount);
    if (has_nulls && random.one_in(3)) fields.back().cells.back().reset();
  }
  return fields;
}

TEST_P(TableTotals, AnyLayoutsScalesAndMergesGiveTheExactSortedResult) {
  property([] {
    table::query asked{{},
                       {{"count", "amount", stat::count},
                        {"sum", "amount", stat::sum},
                        {"abs_sum", "amount", stat::abs_sum}},
                       true,
                       any_of({false, true})};
    std::vector<std::string> formats(any_between(0, 3));
    for (std::string& format : formats) {
      format = any_of<std::string>({"u", "u", "u", "c", "l", "L", "tdD", "d:38,2"});
      asked.by.push_back(std::to_string(asked.by.size()));
    }
    oracle wanted;
    std::vector<table::totals> states;
    for (auto batches = any_between(1, 5); batches > 0; --batches) {
      amount_type const amounts = any_amount_type();
      std::size_t const skipped = any_between(0, 9);
      auto const fields = any_fields(formats, amounts, skipped + any_of({0, 1, 9, 200}));
      arrow_batch const rows{fields, skipped};
      if (states.empty() || any_of({false, true})) {
        states.emplace_back(any_of({false, true}) ? plain() : cpu{1}, asked, rows.schema());
      }
      states.back().add(rows.schema(), rows.array());
      wanted.add(fields, skipped, amounts.scale);
    }
    for (table::totals const& other : std::span{states}.subspan(1)) states.front().merge(other);

    table::batch const result = states.front().result();
    RC_ASSERT(read_fields(result).back() ==
              "abs_sum:d:76," + std::to_string(wanted.scale()) + ",256");
    bool const equal = read_rows(result) == wanted.rows(asked.skip_empty_groups);
    RC_ASSERT(equal);
  });
}

TEST_P(TableTotals, LongBatchWithManyGroups) {
  constexpr int groups = 100'003;
  arrow_field keys{"key", "i", {}};
  arrow_field amounts{"amount", "i", {}};
  std::vector<std::int64_t> sums(groups);
  for (int row = 0; row < 3 * groups; ++row) {
    keys.cells.emplace_back(big{row * 31 % groups});
    amounts.cells.emplace_back(big{row});
    sums[row * 31 % groups] += row;
  }
  for (executor const& on : {plain(), executor{cpu{1}}}) {
    auto const rows = read_rows(totals_of(on, sum_by({"key"}), {keys, amounts}).result());
    ASSERT_EQ(rows.size(), sums.size());
    for (int key = 0; key < groups; ++key) {
      ASSERT_TRUE((rows[key] == arrow_row{big{key}, big{sums[key]}})) << key;
    }
  }
}

TEST(Table, IntegerKeysMayBeCloseOrScatteredFromBatchToBatch) {
  property([] {
    random_values random;
    auto const [format, bits] = any_of<std::pair<std::string, int>>(
        {{"c", 8}, {"S", 16}, {"i", 32}, {"I", 32}, {"l", 64}, {"L", 64}});
    big const size = power(2, bits), lowest = format[0] >= 'a' ? big{-size / 2} : big{0};
    big const centre = size * any_between(0, 2) / 2;  // The ends of the type, or its middle.
    table::query const asked{{"0"},
                             {{"count", "amount", stat::count},
                              {"sum", "amount", stat::sum},
                              {"abs_sum", "amount", stat::abs_sum}}};
    oracle wanted;
    std::vector<table::totals> states;
    for (auto batches = any_between(1, 8); batches > 0; --batches) {
      std::vector<arrow_field> fields{{"0", format, {}, 3, any_of<std::string>({"", "", "", "i"})},
                                      {"amount", "i", {}}};
      std::int64_t const reach = any_of({1, 20, 300, 5000}), drift = any_of({0, 0, 1, -2});
      for (int row = any_of({1, 30, 300}); row > 0; --row) {
        big key = centre + drift * row + random.between(-reach, reach);
        if (random.one_in(400)) key += size / 4;
        fields[0].cells.emplace_back(big{lowest + (key % size + size) % size});
        if (random.one_in(50)) fields[0].cells.back().reset();
        fields[1].cells.emplace_back(big{random.between(-999, 999)});
      }
      arrow_batch const rows{fields};
      if (states.empty() || random.one_in(4)) states.emplace_back(cpu{1}, asked, rows.schema());
      states[random.below(states.size())].add(rows.schema(), rows.array());
      wanted.add(fields, 0, 0);
    }
    for (table::totals const& other : std::span{states}.subspan(1)) states.front().merge(other);
    bool const equal = read_rows(states.front().result()) == wanted.rows(false);
    RC_ASSERT(equal);
  });
}

TEST_P(TableTotals, MergeLeavesTheOtherStateAtItsScale) {
  table::query asked = sum_by({"day"});
  asked.outputs.push_back({"fees", "fee", stat::sum});
  auto const state_at = [&](char const* amount_format, char const* fee_format) {
    return totals_of(plain(), asked,
                     {{"fee", fee_format, {big{7}}},
                      {"day", "tdD", {big{-1}}},
                      {"amount", amount_format, {big{5}}}});
  };
  table::totals state = state_at("d:38,2", "i");
  table::totals const other = state_at("i", "d:38,1");
  state.merge(other);
  using names = std::vector<std::string>;
  EXPECT_EQ(read_fields(state.result()), (names{"day:tdD", "sum:d:38,2", "fees:d:38,1"}));
  EXPECT_TRUE((read_rows(state.result()).at(0) == arrow_row{big{-1}, big{505}, big{77}}));
  EXPECT_TRUE((read_rows(other.result()).at(0) == arrow_row{big{-1}, big{5}, big{7}}));
}

TEST_P(TableTotals, OverflowNamesTheGroup) {
  big const most = power(10, 38) - 1;
  auto const state = totals_of(plain(), sum_by({"desk", "book"}),
                               {{"desk", "u", {"fx", "fx", "a"}},
                                {"book", "l", {big{-4}, big{-4}, {}}},
                                {"amount", "d:38,0", {most, most, most}}});
  EXPECT_TRUE(
      fails_with(errc::overflow, "desk = \"fx\", book = -4", [&] { (void)state.result(); }));
}

TEST(Table, AnAmountMustFitAtTheLargestScaleInEitherOrder) {
  std::vector<arrow_field> const wide{{"amount", "d:38,0", {-power(10, 36)}}};
  std::vector<arrow_field> const fine{{"amount", "d:9,2,32", {big{1}}}};
  for (auto const& order : {std::pair{wide, fine}, std::pair{fine, wide}}) {
    auto const first = [&] { return totals_of(cpu{}, sum_by({}), order.first); };
    arrow_batch const second{order.second};
    EXPECT_TRUE(fails_with(errc::overflow, "more than 38 digits",
                           [&] { first().add(second.schema(), second.array()); }));
    EXPECT_TRUE(fails_with(errc::overflow, "more than 38 digits",
                           [&] { first().merge(totals_of(cpu{}, sum_by({}), order.second)); }));
  }
}

TEST(Table, UnsuitableInputIsNamed) {
  arrow_field const text{"key", "u", {"a"}};
  arrow_field const number{"key", "i", {big{1}}};
  arrow_field const amount{"amount", "i", {big{1}}};
  auto const make = [](std::vector<arrow_field> const& fields) {
    return totals_of(cpu{}, sum_by({"key"}), fields);
  };
  auto const refused = [](char const* cause, std::function<void()> const& call) {
    EXPECT_TRUE(fails_with(errc::bad_argument, cause, call));
  };
  refused("the columns are \"amount\"", [&] { make({amount}); });
  refused("two columns are named \"key\"", [&] { make({text, number, amount}); });
  refused("a key is text", [&] { make({{"key", "g", {big{0}}}, amount}); });
  refused("an amount is", [&] { make({text, {"amount", "d:76,0,256", {big{1}}}}); });
  refused("does not match", [&] { make({text, {"amount", "i", {}}}); });
  refused("in the other", [&] { make({text, amount}).merge(make({number, amount})); });
  refused("same query", [&] {
    make({text, amount}).merge(totals_of(cpu{}, sum_by({}), {amount}));
  });

  arrow_batch const changed{{number, amount}};
  refused("first batch", [&] { make({text, amount}).add(changed.schema(), changed.array()); });
  arrow_batch const encoded{{{"key", "u", {"a"}, 0, "i"}, amount}};
  encoded.array().children[0]->dictionary->length = 1;
  refused("outside the dictionary", [&] {
    make({text, amount}).add(encoded.schema(), encoded.array());
  });
}

TEST(Table, AColumnOutlivesItsBatch) {
  table::owned<ArrowArray> keys;
  {
    auto const result =
        totals_of(cpu{}, sum_by({"key"}), {{"key", "u", {"b", "a"}}, {"amount", "i", {{}, {}}}})
            .result();
    *keys.get() = *result.array->children[0];
    result.array->children[0]->release = nullptr;
  }
  EXPECT_EQ(std::string(static_cast<char const*>(keys->buffers[2]), 2), "ab");
}

/// Gives one batch three times, and then `last_status`.
struct repeating_stream {
  arrow_batch rows{{{"amount", "l", {big{5}, big{6}}}}};
  int last_status = 0;
  int sent = 0;
  int released = 0;

  static repeating_stream& of(void* data) { return *static_cast<repeating_stream*>(data); }

  static int next(ArrowArrayStream* stream, ArrowArray* out) {
    repeating_stream& self = of(stream->private_data);
    if (self.sent == 3) return self.last_status;
    ++self.sent;
    *out = self.rows.array();
    out->private_data = &self;
    out->release = [](ArrowArray* array) { ++of(array->private_data).released; };
    return 0;
  }

  ArrowArrayStream open() {
    auto const schema = [](ArrowArrayStream* stream, ArrowSchema* out) {
      *out = of(stream->private_data).rows.schema();
      return 0;
    };
    return {schema, next, [](ArrowArrayStream*) { return "the disk is gone"; },
            [](ArrowArrayStream*) {}, this};
  }

  table::batch total() {
    ArrowArrayStream stream = open();
    return table::total(cpu{}, stream, sum_by({}));
  }
};

TEST(Table, AStreamIsReadToItsEndAndItsBatchesReleased) {
  repeating_stream stream;
  EXPECT_TRUE((read_rows(stream.total()).at(0) == arrow_row{big{33}}));
  EXPECT_EQ(stream.released, 3);
}

TEST(Table, ABalanceRunsOnThroughTheBatchesOfAStream) {
  repeating_stream source;
  ArrowArrayStream stream = source.open();
  std::vector<arrow_row> const wanted{{big{5}},  {big{11}}, {big{16}},
                                      {big{22}}, {big{27}}, {big{33}}};
  EXPECT_TRUE(read_rows(table::balance(cpu{}, stream, {"amount"})) == wanted);
  EXPECT_EQ(source.released, 3);
}

TEST(Table, AFailedStreamGivesNoResult) {
  repeating_stream stream;
  stream.last_status = EIO;
  EXPECT_TRUE(fails_with(errc::bad_argument, "the disk is gone", [&] { stream.total(); }));
}

}  // namespace
}  // namespace crossfoot::test
