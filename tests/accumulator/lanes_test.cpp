#include "accumulator/lanes_replay.hpp"
#include "support/apply.hpp"

namespace crossfoot::test {
namespace {

constexpr std::int64_t most_exports = (std::int64_t{1} << 31) - 1;

/// What lanes mean, by the layout in docs/ranks.md.
known_sum meaning_of(std::span<std::int64_t const> lanes) {
  known_sum sum;
  for (int i = 0; i < 4; ++i) sum.counts[i] = lanes[1 + 2 * i] + lanes[2 + 2 * i] * power(2, 32);
  for (std::size_t i = lanes.size() - 1; i >= 9; --i)
    sum.value = sum.value * power(2, 32) + lanes[i];
  return sum;
}

/// The lanes of one export that means `sum`, whether or not an accumulator can hold that.
void write_meaning(known_sum const& sum, std::span<std::int64_t> lanes) {
  lanes[0] = 1;
  for (int i = 0; i < 4; ++i) {
    lanes[1 + 2 * i] = from_big<std::uint32_t>(sum.counts[i]);
    lanes[2 + 2 * i] = from_big<std::uint32_t>(sum.counts[i] >> 32);
  }
  big rest = sum.value;
  for (std::size_t i = 9; i < lanes.size(); ++i) {
    lanes[i] =
        i % 2 == 1 ? std::int64_t{from_big<std::uint32_t>(rest)} : from_big<std::int32_t>(rest);
    rest = (rest - lanes[i]) / power(2, 32);
  }
}

/// The size of the largest value, in the units of `known_sum`.
big largest_of(type of) {
  if (of == type::float32()) return (power(2, 24) - 1) << (104 + 149);
  if (of == type::float64()) return (power(2, 53) - 1) << (971 + 1074);
  return limit_of(of) + (of.id() <= type_id::int64 ? 1 : 0);
}

class Lanes : public BackendTest {
 protected:
  template <class T>
  static lanes_case<T> run(lanes_case<T> const& one) {
    std::vector cases{one};
    run_cases(GetParam() == place::gpu, cases);
    return cases[0];
  }

  /// What `from_lanes` makes of the lanes that `fill` writes.
  template <class T>
  static known_sum read(std::function<void(std::span<std::int64_t>)> const& fill) {
    lanes_case<T> one{};
    fill(one.lanes);
    return contents_of(run(one).merged);
  }

  using reader = known_sum (*)(std::function<void(std::span<std::int64_t>)> const&);

  static void for_each_reader(std::function<void(type, reader)> const& check) {
    for_each_kind([&]<class T>(T) {
      SCOPED_TRACE(to_string(type::of<T>()));
      check(type::of<T>(), read<T>);
    });
  }
};
CROSSFOOT_ON_BOTH(Lanes);

TEST_P(Lanes, SumOfExportsIsTheExactSumOrHasTooManyRows) {
  property([] {
    for_each_kind([]<class T>(T) {
      lanes_case<T> one{};
      known_sum wanted;
      std::int64_t left = any_of({std::int64_t{1}, std::int64_t{5}, most_exports});
      int const row_bits = any_of({33, 33, 62, 64});
      for (int i = 0; i < one.size; ++i) {
        auto const [total, known] = any_sum<T>(row_bits);
        one.parts[i] = total;
        one.copies[i] = i + 1 == one.size ? left : any_between(0, left);
        left -= one.copies[i];
        wanted += known.times(one.copies[i]);
      }
      one = run(one);
      RC_ASSERT(meaning_of(one.lanes) == wanted);
      RC_ASSERT(contents_of(one.merged) ==
                (wanted.counts[0] < power(2, 64) ? wanted : one_undefined_row));
    });
  });
}

TEST_P(Lanes, TakeTheLargestTotalOfTheirRowsAndRefuseOneMore) {
  for_each_reader([](type of, reader read) {
    for (big const& finite : {big{0}, big{1}, power(2, 32), power(2, 64) - 3}) {
      for (int const sign : {-1, 1}) {
        known_sum sum{sign * finite * largest_of(of), {finite + 2, 2, 0, 0}};
        auto const write = [&](auto lanes) { write_meaning(sum, lanes); };
        EXPECT_EQ(read(write), sum);
        sum.value += sign;
        EXPECT_EQ(read(write), one_undefined_row);
      }
    }
  });
}

TEST_P(Lanes, RefuseCountsThatDisagree) {
  for_each_reader([](type of, reader read) {
    auto const with_counts = [&](std::array<big, 4> const& counts) {
      return read([&](auto lanes) { write_meaning({0, counts}, lanes); });
    };
    big const half = power(2, 63);
    EXPECT_EQ(with_counts({2, 3, 0, 0}), one_undefined_row);
    EXPECT_EQ(with_counts({2, 1, 1, 1}), one_undefined_row);
    EXPECT_EQ(with_counts({half, 0, half, half}), one_undefined_row);
    known_sum const infinite{0, {3, 0, 1, 2}};
    EXPECT_EQ(with_counts(infinite.counts), is_float(of) ? infinite : one_undefined_row);
  });
}

TEST_P(Lanes, RefuseALaneThatTheirExportsCannotReach) {
  using limits = std::numeric_limits<std::int64_t>;
  for_each_reader([](type, reader read) {
    auto const with_lane = [&](std::size_t index, std::int64_t value) {
      return read([&](auto lanes) {
        write_meaning({7, {power(2, 40), 0, 0, 0}}, lanes);
        lanes[std::min(index, lanes.size() - 1)] = value;
      });
    };
    EXPECT_EQ(with_lane(0, most_exports), (known_sum{7, {power(2, 40), 0, 0, 0}}));
    EXPECT_EQ(with_lane(0, most_exports + 1), one_undefined_row);
    EXPECT_EQ(with_lane(0, 0), one_undefined_row);
    EXPECT_EQ(with_lane(10, std::int64_t{1} << 31), one_undefined_row);
    for (std::size_t index = 0; index < 10; ++index) {
      EXPECT_EQ(with_lane(index, -1), one_undefined_row);
    }
    for (std::size_t const index : {0, 1, 2, 8, 9, 10, 99}) {
      for (auto const value : {limits::min(), limits::max(), std::int64_t{1} << 32}) {
        EXPECT_EQ(with_lane(index, value), one_undefined_row);
      }
    }
  });
}

TEST_P(Lanes, RefuseACarryOutOfTheTopWord) {
  for_each_reader([](type, reader read) {
    auto const wrapping_to_zero = [](auto lanes) {
      lanes[0] = 4;
      lanes[1] = 9;
      lanes.back() = std::int64_t{1} << 32;
    };
    EXPECT_EQ(read(wrapping_to_zero), one_undefined_row);
  });
}

TEST_P(Lanes, ZerosAreTheEmptySum) {
  for_each_reader([](type, reader read) { EXPECT_EQ(read([](auto) {}), known_sum{}); });
}

TEST_P(Lanes, AnAccumulatorOfTooManyRowsStaysAsItIs) {
  lanes_case<double> one{};
  one.parts[0] += 0.1;
  for (int i = 0; i < 64; ++i) one.parts[0] += one.parts[0];
  one.copies[0] = 1;
  EXPECT_TRUE(run(one).merged == one.parts[0]);
  one.copies[0] = 2;
  EXPECT_TRUE(std::isnan(run(one).merged.total()));
}

#ifdef CROSSFOOT_HAS_CUDA
class DeviceLanes : public GpuTest {};

TEST_F(DeviceLanes, ReplayInAGraph) { check_replayed_lanes(add_lanes_to_themselves, 2); }

TEST_F(DeviceLanes, RefuseHostMemoryUnlessThereIsNothingToDo) {
  for (bool const exporting : {true, false}) {
    EXPECT_TRUE(fails_with(errc::bad_argument, exporting ? "to_lanes_async" : "from_lanes_async",
                           [&] { convert_host_lanes(exporting, 1); }));
    EXPECT_NO_THROW(convert_host_lanes(exporting, 0));
  }
}
#endif

static_assert(lane_count<decimal<2>> == 15 && lane_count<std::int32_t> == 15);
static_assert(lane_count<float> == 21 && lane_count<double> == 77);
static_assert([] {
  std::int64_t lanes[lane_count<double>]{};
  to_lanes(accumulator<double>{} -= 0.25, lanes);
  for (std::int64_t& lane : lanes) lane *= 6;
  return from_lanes<double>(lanes).total();
}() == -1.5);

}  // namespace
}  // namespace crossfoot::test
