// Tables in the memory of an executor, keys of every type there, and merging many states.
#include <crossfoot/table/balances.hpp>
#include <crossfoot/table/transform.hpp>

#include "core/backend.hpp"
#include "support/backends.hpp"
#include "support/values.hpp"
#include "table/balances/narrow.hpp"
#include "table/batches.hpp"
#include "table/totals/parallel.hpp"
#include "table/totals/subtotals.hpp"

#ifdef CROSSFOOT_HAS_CUDA
#include <cuda_runtime.h>

#include <thread>
#endif

namespace crossfoot::test {
namespace {

class DeviceTables : public BackendTest {};
CROSSFOOT_ON_BOTH(DeviceTables);

struct nulls_last {
  bool operator()(arrow_row const& a, arrow_row const& b) const {
    auto const [x, y] = std::ranges::mismatch(a, b);
    return x != a.end() && *x && (!*y || *x < *y);
  }
};

/// The count and the sum of each group.
using expected_groups = std::map<arrow_row, std::pair<big, big>, nulls_last>;

/// Empty, short and long text, alike but for one byte, and not all of it ASCII.
std::string any_text(random_values& random, bool long_ones) {
  std::string text(random.below(long_ones ? 30 : 12), random.one_in(2) ? 'a' : '\0');
  if (!text.empty()) text[random.below(text.size())] = "\0b\x7f\xc3"[random.below(4)];
  return text;
}

/// Half of the rows of each key column have one value.
arrow_field any_keys(random_values& random, std::string name, std::string const& format,
                     std::size_t rows) {
  bool const is_text = format == "u", long_ones = any_of({false, true}),
             nulls = any_of({false, true});
  arrow_field field{std::move(name),
                    is_text ? any_of<std::string>({"u", "U", "vu"}) : format,
                    {},
                    random.below(11),
                    any_of<std::string>({"", "", "i", "S"})};
  big const unit = format == "d:38,2" ? power(10, 30) : format == "l" ? power(2, 40) : big{1};
  for (std::size_t row = 0; row < rows; ++row) {
    bool const usual = random.one_in(2);
    big const number = format == "b" ? big{random.below(2)} : big{random.between(-9, 9) * unit};
    arrow_cell& cell = field.cells.emplace_back(usual ? big{1} : number);
    if (is_text) cell = usual ? "usual" : any_text(random, long_ones);
    if (nulls && random.one_in(9)) cell.reset();
  }
  return field;
}

/// Keys "0", "1" and so on, and then amounts.
std::vector<arrow_field> any_ledger(random_values& random,
                                    std::vector<std::string> const& formats) {
  auto const rows = any_of<std::size_t>({0, 1, 70, 1500});
  std::vector<arrow_field> fields;
  for (std::string const& format : formats)
    fields.push_back(any_keys(random, std::to_string(fields.size()), format, rows));
  auto const format = any_of<std::string>({"d:38,0", "d:18,0,64", "s"});
  big const limit = power(10, format == "s" ? 4 : format == "d:38,0" ? any_of({9, 33}) : 17);
  fields.push_back({"amount", format, {}, random.below(11)});
  bool const nulls = any_of({false, true});
  for (std::size_t row = 0; row < rows; ++row) {
    fields.back().cells.push_back(nulls && random.one_in(7) ? arrow_cell{}
                                                            : random.coefficient(limit));
  }
  return fields;
}

std::vector<std::string> any_formats() {
  std::vector<std::string> formats(any_of({0, 1, 1, 2, 3}));
  for (std::string& format : formats)
    format = any_of<std::string>({"u", "u", "u", "tdD", "l", "c", "b", "d:38,2"});
  return formats;
}

table::query count_and_sum(std::size_t keys) {
  table::query asked{{}, {{"count", "amount", stat::count}, {"sum", "amount", stat::sum}}};
  while (asked.by.size() < keys) asked.by.push_back(std::to_string(asked.by.size()));
  return asked;
}

arrow_row keys_at(std::vector<arrow_field> const& fields, std::size_t row) {
  arrow_row keys;
  for (std::size_t i = 0; i + 1 < fields.size(); ++i) keys.push_back(fields[i].cells[row]);
  return keys;
}

void add_rows(expected_groups& groups, std::vector<arrow_field> const& fields) {
  if (fields.size() == 1) groups[{}];
  for (std::size_t row = 0; row < fields.back().cells.size(); ++row) {
    auto& [count, sum] = groups[keys_at(fields, row)];
    if (arrow_cell const& amount = fields.back().cells[row]) ++count, sum += std::get<big>(*amount);
  }
}

std::vector<arrow_row> as_rows(expected_groups const& groups) {
  std::vector<arrow_row> rows;
  for (auto const& [keys, results] : groups) {
    arrow_row& row = rows.emplace_back(keys);
    row.insert(row.end(), {results.first, results.second});
  }
  return rows;
}

table::device_batch placed(executor const& on, std::vector<arrow_field> const& fields) {
  arrow_batch const rows{fields};
  return table::to_device(on, rows.schema(), rows.array());
}

std::vector<arrow_row> read_back(executor const& on, table::device_batch const& rows) {
  return read_rows(table::to_host(on, *rows.schema, *rows.array));
}

/// Of a saved state: its version, its header and the checksum of all its bytes.
std::string metadata_of(table::batch const& saved) {
  char const* end = saved.schema->metadata + 4;
  for (int field = 0; field < 6; ++field) {
    std::int32_t size = 0;
    std::memcpy(&size, end, sizeof size);
    end += sizeof size + size;
  }
  return {saved.schema->metadata, end};
}

TEST_P(DeviceTables, TotalsAreExactAndTheirSavedBytesAreThoseOfTheHost) {
  property([] {
    random_values random;
    executor const on = any_executor();
    auto const formats = any_formats();
    table::query const asked = count_and_sum(formats.size());
    arrow_batch const first{any_ledger(random, formats)};
    table::totals state{on, asked, first.schema()}, on_host{cpu{1}, asked, first.schema()};
    expected_groups groups;
    for (int batch = 0; batch < 2; ++batch) {
      auto const fields = any_ledger(random, formats);
      add_rows(groups, fields);
      table::device_batch const rows = placed(on, fields);
      state.add(*rows.schema, *rows.array);
      arrow_batch const same{fields};
      on_host.add(same.schema(), same.array());
    }
    RC_ASSERT(read_rows(state.result()) == as_rows(groups));
    table::batch const saved = state.save(), wanted = on_host.save();
    RC_ASSERT(metadata_of(saved) == metadata_of(wanted));
    RC_ASSERT(read_rows(table::totals::load(cpu{1}, *saved.schema, *saved.array).result()) ==
              as_rows(groups));
    RC_ASSERT(read_rows(table::totals::load(on, *wanted.schema, *wanted.array).result()) ==
              as_rows(groups));
  });
}

// Long keys are stored end to end, so these lengths make the second key begin and end at each byte
// of a word. Under compute-sanitizer, the test fails if sorting reads unset bytes after that key.
TEST_P(DeviceTables, LongKeysSortWhereverTheyAreStored) {
  for (std::size_t first = 12; first < 16; ++first) {
    for (std::size_t second = 12; second < 16; ++second) {
      std::optional<table::totals> state;
      expected_groups groups;
      for (std::string const& key : {std::string(first, 'b'), std::string(second, 'a')}) {
        std::vector<arrow_field> const fields{{"0", "u", {key}}, {"amount", "l", {big{7}}}};
        add_rows(groups, fields);
        table::device_batch const rows = placed(plain(), fields);
        if (!state) state.emplace(plain(), count_and_sum(1), *rows.schema);
        state->add(*rows.schema, *rows.array);
      }
      EXPECT_EQ(read_rows(state->result()), as_rows(groups));
    }
  }
}

TEST_P(DeviceTables, EachRowGetsItsGroupsTotalsAndItsBalance) {
  property([] {
    random_values random;
    executor const on = any_executor();
    auto const fields = any_ledger(random, any_formats());
    table::query const asked = count_and_sum(fields.size() - 1);
    table::device_batch const rows = placed(on, fields);
    expected_groups groups;
    add_rows(groups, fields);
    // The last key is the order of the balances, and the others are their groups.
    table::balance_query running{"amount", asked.by};
    if (!asked.by.empty()) running.order_by = asked.by.back(), running.by.pop_back();
    std::vector<arrow_row> totals, balances(fields.back().cells.size());
    std::multimap<arrow_row, std::size_t, nulls_last> sorted;
    for (std::size_t row = 0; row < balances.size(); ++row) {
      auto const& [count, sum] = groups[sorted.emplace(keys_at(fields, row), row)->first];
      totals.push_back({count, sum});
    }
    std::map<arrow_row, big> so_far;
    for (auto const& [keys, row] : sorted) {
      big& sum = so_far[{keys.begin(), keys.begin() + std::ssize(running.by)}];
      balances[row] = {sum += std::get<big>(fields.back().cells[row].value_or(big{0}))};
    }
    RC_ASSERT(read_back(on, table::transform(on, *rows.schema, *rows.array, asked)) == totals);
    table::balances state{on, running, *rows.schema};
    state.add(*rows.schema, *rows.array);
    RC_ASSERT(read_back(on, state.device_result()) == balances);
    RC_ASSERT(read_rows(detail::narrow_balances(state)) == balances);
  });
}

TEST_P(DeviceTables, ManyStatesMergeAtOnceAndGoOn) {
  property([] {
    random_values random;
    auto const formats = any_formats();
    expected_groups groups;
    auto const add_to = [&](table::totals& state) {
      auto const fields = any_ledger(random, formats);
      add_rows(groups, fields);
      arrow_batch const rows{fields};
      state.add(rows.schema(), rows.array());
    };
    std::vector<table::totals> parts;
    arrow_batch const first{any_ledger(random, formats)};
    for (auto left = any_between(1, 3); left > 0; --left)
      add_to(parts.emplace_back(cpu{1}, count_and_sum(formats.size()), first.schema()));
    table::totals all = detail::merge_all(any_executor(), std::move(parts));
    RC_ASSERT(read_rows(all.result()) == as_rows(groups));
    add_to(all);
    detail::result_pieces const pieces{all};
    std::size_t const cut = random.below(pieces.size() + 1);
    std::vector<arrow_row> wanted = as_rows(groups), rest{wanted.begin() + cut, wanted.end()};
    wanted.resize(cut);
    std::erase_if(rest, [](arrow_row const& row) { return row.back() == arrow_cell{big{0}}; });
    RC_ASSERT(read_rows(pieces.rows(0, cut)) == wanted);
    RC_ASSERT(read_rows(pieces.nonzero_rows(cut, pieces.size() - cut)) == rest);
  });
}

TEST_P(DeviceTables, ManyKeysOutgrowTheFirstTablesAndBuckets) {
  std::vector<arrow_field> fields{{"0", "u", {}}, {"amount", "l", {}}};
  for (int row = 0; row < 60'000; ++row) {
    int const key = row * 7919 % 25'000;
    fields[0].cells.emplace_back((key % 2 == 0 ? "J" : "journal-2026-") + std::to_string(key));
    fields[1].cells.emplace_back(big{row});
  }
  expected_groups groups;
  add_rows(groups, fields);
  table::device_batch const rows = placed(plain(), fields);
  EXPECT_TRUE(read_rows(table::total(plain(), *rows.schema, *rows.array, count_and_sum(1))) ==
              as_rows(groups));
}

TEST_P(DeviceTables, ASubtotalFollowsItsGroupsAndDiffersFromANullKey) {
  arrow_cell const a{"a"}, null{};
  auto const n = [](int value) { return arrow_cell{big{value}}; };
  arrow_batch const rows{{{"0", "u", {a, a, a, null}},
                          {"1", "l", {n(7), null, n(7), n(7)}},
                          {"amount", "l", {n(1), n(2), n(4), n(8)}}}};
  table::totals state{plain(), count_and_sum(2), rows.schema()};
  state.add(rows.schema(), rows.array());
  EXPECT_EQ(read_rows(detail::result_with_subtotals(state)),
            (std::vector<arrow_row>{{a, n(7), n(2), n(5), null},
                                    {a, null, n(1), n(2), null},
                                    {a, null, n(3), n(7), n(1)},
                                    {null, n(7), n(1), n(8), null},
                                    {null, null, n(1), n(8), n(1)}}));
}

TEST_P(DeviceTables, MissingValuesAreSkippedOrNamedAndTheChoiceIsSaved) {
  auto const bits = [](double value) {
    return arrow_cell{big{std::bit_cast<std::int64_t>(value)}};
  };
  table::device_batch const rows =
      placed(plain(), {{"amount", "g", {bits(1.5), bits(std::nan("")), {}, bits(2)}, 3}});
  table::query asked = count_and_sum(0);
  asked.missing_values = missing::skip;
  table::batch const saved = table::totals{plain(), asked, *rows.schema}.save();
  table::totals state = table::totals::load(plain(), *saved.schema, *saved.array);
  state.add(*rows.schema, *rows.array);
  EXPECT_EQ(read_rows(state.result()), (std::vector<arrow_row>{{big{2}, bits(3.5)}}));
  EXPECT_EQ(
      read_back(plain(), table::balance(plain(), *rows.schema, *rows.array,
                                        {.amount = "amount", .missing_values = missing::skip})),
      (std::vector<arrow_row>{{bits(1.5)}, {bits(1.5)}, {bits(1.5)}, {bits(3.5)}}));
  asked.missing_values = missing::raise;
  EXPECT_TRUE(fails_with(
      errc::invalid_value, "transform: in the column \"amount\": row 1 is NaN",
      [&] { std::ignore = table::transform(plain(), *rows.schema, *rows.array, asked); }));
}

TEST(DeviceArrays, ACpuRefusesTheMemoryOfOtherDevices) {
  table::device_batch rows = placed(cpu{1}, {{"amount", "l", {big{1}}}});
  auto const total = [&] {
    std::ignore = table::total(cpu{1}, *rows.schema, *rows.array, count_and_sum(0));
  };
  rows.array.get()->device_type = ARROW_DEVICE_CUDA;
  EXPECT_TRUE(fails_with(errc::bad_argument, "run the call on a gpu", total));
  rows.array.get()->device_type = ARROW_DEVICE_ROCM;
  EXPECT_TRUE(fails_with(errc::bad_argument, "a device of Arrow's type 10", total));
}

#ifdef CROSSFOOT_HAS_CUDA

class GpuTables : public GpuTest {};

// As cuDF's to_arrow_device does, the producer records an event on a stream of its own, behind work
// that has yet to run, and gives the event's address.
TEST_F(GpuTables, WaitsForTheProducersEvent) {
  table::device_batch rows =
      placed(the_gpu(), {{"0", "u", {"b", "a"}}, {"amount", "l", {big{5}, big{6}}}});
  std::ignore =
      table::total(the_gpu(), *rows.schema, *rows.array, count_and_sum(1));  // Loads kernels.
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaEventCreate(&event), cudaSuccess);
  auto const dawdle = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds{100}); };
  cudaLaunchHostFunc(stream, dawdle, nullptr);
  cudaMemsetAsync(const_cast<void*>(rows.array->array.children[1]->buffers[1]), 0xff, 16, stream);
  cudaEventRecord(event, stream);
  rows.array.get()->sync_event = &event;
  EXPECT_EQ(read_rows(table::total(the_gpu(), *rows.schema, *rows.array, count_and_sum(1))),
            (std::vector<arrow_row>{{"a", big{1}, big{-1}}, {"b", big{1}, big{-1}}}));
  rows.array.get()->device_id = 99;
  EXPECT_TRUE(fails_with(errc::bad_argument, "the array is on GPU 99", [&] {
    std::ignore = table::to_host(the_gpu(), *rows.schema, *rows.array);
  }));
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
}

// Ballast leaves a small pool more room at each try, so that one allocation after another fails.
TEST_F(GpuTables, AStateOutlivesAFullPool) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, the_gpu().device()};
  properties.maxSize = std::size_t{64} << 20;
  cudaMemPool_t pool = nullptr;
  ASSERT_EQ(cudaMemPoolCreate(&pool, &properties), cudaSuccess);
  {
    gpu const small{nullptr, pool};
    std::vector<arrow_field> const few{{"0", "u", {"a journal with a long name"}},
                                       {"amount", "l", {big{3}}}};
    std::vector<arrow_field> many{{"0", "u", {}}, {"amount", "l", {}}};
    for (int row = 0; row < 50'000; ++row) {
      many[0].cells.emplace_back("journal-2026-" + std::to_string(row));
      many[1].cells.emplace_back(big{row});
    }
    table::device_batch const first = placed(the_gpu(), few), second = placed(the_gpu(), many);
    table::totals totals{small, count_and_sum(1), *first.schema};
    table::balances balances{small, {"amount", {"0"}}, *first.schema};
    auto const add_when_there_is_room = [&](auto& state) {
      state.add(*first.schema, *first.array);
      std::vector<detail::buffer> ballast;
      auto const take = [&] { ballast.push_back(detail::backend_of(small)->allocate(1 << 18)); };
      while (ballast.size() < 4096 && !error_of(take)) {
      }
      int failures = 0;
      for (; !ballast.empty(); ballast.pop_back(), ++failures) {
        auto const failure = error_of([&] { state.add(*second.schema, *second.array); });
        if (!failure) break;
        EXPECT_EQ(failure->code(), errc::out_of_memory);
      }
      EXPECT_GT(failures, 2);
    };
    add_when_there_is_room(totals);
    add_when_there_is_room(balances);
    expected_groups groups;
    add_rows(groups, few);
    add_rows(groups, many);
    EXPECT_TRUE(read_rows(totals.result()) == as_rows(groups));
    std::vector<arrow_row> wanted{{big{3}}};
    for (arrow_cell const& amount : many[1].cells) wanted.push_back({amount});
    EXPECT_TRUE(read_rows(balances.result()) == wanted);
  }
  cudaMemPoolDestroy(pool);
}

#endif

}  // namespace
}  // namespace crossfoot::test
