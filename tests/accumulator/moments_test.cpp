#include "accumulator/moments_case.hpp"
#include "support/apply.hpp"
#include "support/statistics.hpp"

namespace crossfoot::test {
namespace {

template <class T>
sample_column fill_any(T* to, int rows) {
  random_values random;
  sample_column column =
      any_column(type::of<T>(), rows,
                 {.nulls = false, .specials = random.one_in(4), .max_bits = any_of({20, 60, 127})});
  if (detail::fixed_point<T> && rows != 0 && random.one_in(8))
    column.spoil(random.below(rows), random);
  for (int row = 0; row < rows; ++row)
    std::memcpy(static_cast<void*>(to + row), column.bits(row).data(), sizeof(T));
  return column;
}

/// The nearest double to top / bottom, or to its root.
scalar nearest_ratio(big const& top, big const& bottom, bool root = false) {
  if (bottom == 0) return *expected({0, true}, type::float64());
  auto const [numerator, denominator] =
      root ? root_for_rounding(top, bottom, 1076) : std::pair{top, bottom};
  return nearest<double>(numerator, denominator);
}

/// `work` fills the results of the cases.
template <class T, class Factor, class Work>
void check_moments(Work const& work) {
  using one_case = moments_case<T, Factor>;
  constexpr type of = type::of<T>(), dot_type = type::of<decltype(one_case::dot)>();
  std::vector<one_case> cases(1);
  one_case& one = cases[0];
  one.size = any_of({0, 1, 2, 3, 33, one_case::capacity});
  sample_column const values = fill_any(one.values, one.size);
  sample_column const factors = fill_any(one.factors, one.size);
  work(cases);

  exact sum;
  big squares;
  std::vector<std::size_t> rows;
  for (int row = 0; row < one.size; ++row) {
    sum += *values[row];
    squares += pow(values[row]->value, 2);
    rows.push_back(row);
  }
  // A value is its coefficient times up / down.
  big const up = power(radix_of(of), std::max(-of.scale(), 0));
  big const down = is_float(of) ? power(2, 1074) : power(radix_of(of), std::max(of.scale(), 0));
  big const n = one.size, central = (n * squares - pow(sum.value, 2)) * up * up;
  big const unit = sum.finite() ? n * down * down : 0;
  RC_ASSERT(one.of_values.count() == n && one.products.count() == n);
  RC_ASSERT(scalar{one.mean} == (sum.finite() ? nearest_ratio(sum.value * up, n * down)
                                              : *expected(sum, type::float64())));
  RC_ASSERT(scalar{one.variance} == nearest_ratio(central, unit * (n - 1)));
  RC_ASSERT(scalar{one.population_stddev} == nearest_ratio(central, unit * n, true));
  RC_ASSERT(scalar{one.standard_error} == nearest_ratio(central, unit * (n - 1) * n, true));

  bool valid = true;
  for (std::size_t const row : rows)
    valid &= is_float(of) || (values[row]->finite() && factors[row]->finite());
  verdict const dot =
      valid ? expected_statistic(values, rows, stat::dot, dot_type, &factors) : errc::invalid_value;
  if (std::holds_alternative<scalar>(dot)) {
    RC_ASSERT(scalar(dot_type, &one.dot) == std::get<scalar>(dot));
  } else {
    RC_ASSERT(to_big(one.dot) == -power(2, 127));
  }
}

class Moments : public BackendTest {};
CROSSFOOT_ON_BOTH(Moments);

TEST_P(Moments, StatisticsAndProductsAreRoundedOnce) {
  property([] {
    auto const run = [](auto& cases) { run_cases(GetParam() == place::gpu, cases); };
    check_moments<double, float>(run);
    check_moments<decimal<2>, std::int64_t>(run);
  });
}

TEST(MomentsOnHost, TakeFloatsAndAnyScale) {
  property([] {
    auto const run = [](auto& cases) { cases[0].run(); };
    check_moments<float, float>(run);
    check_moments<decimal<38>, decimal<-38>>(run);
    check_moments<decimal<-38>, decimal32<1>>(run);
    check_moments<binary_fixed<32>, std::int32_t>(run);
  });
}

#ifdef CROSSFOOT_HAS_CUDA
class MomentsOnGpu : public GpuTest {};

TEST_F(MomentsOnGpu, AddAtomicallyAndAcrossABlock) {
  property([] {
    auto const run = [](auto& cases) {
      add_with_many_threads(cases);
      cases[0].finish();
    };
    check_moments<double, float>(run);
    check_moments<decimal<2>, std::int64_t>(run);
  });
}
#endif

}  // namespace
}  // namespace crossfoot::test
