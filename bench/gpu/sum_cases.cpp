#include "suite.hpp"

namespace crossfoot::bench {
namespace {

void compare_sum(suite& cases, column_view const& values, std::string const& name,
                 work const& baseline) {
  cases.compare([&] { std::ignore = sum(cases.device, values); }, name, baseline);
  cases.verify(sum(cases.device, values) == sum(cases.host, cases.on_host(values)));
}

void small_async_sum(suite& cases) {
  auto const values = floats<double>(1 << 16, 30);
  auto const total = array<accumulator<double>>::on_device(1);
  auto const ours = [&] {
    clear_async(cases.device, total.data());
    sum_async(cases.device, values, total.data());
  };
  cases.compare(ours, "CUB Sum of double", cub_sum(values, false));
  accumulator<double> on_gpu, on_cpu;
  check(cudaMemcpy(&on_gpu, total.data(), sizeof on_gpu, cudaMemcpyDefault));
  sum_into(cases.host, cases.on_host(values), on_cpu);
  cases.verify(on_gpu == on_cpu);
}

void sum_from_host(suite& cases) {
  auto const values = floats<double>(cases.rows, 30);
  auto const pinned = array<double>::pinned(cases.rows);
  column_view const pageable = cases.on_host(values);
  std::size_t const bytes = cases.rows * sizeof(double);
  check(cudaMemcpy(pinned.data(), values.data(), bytes, cudaMemcpyDefault));
  cases.compare([&] { std::ignore = sum(cases.device, pageable); }, "cudaMemcpy from pinned memory",
                [&] { check(cudaMemcpy(values.data(), pinned.data(), bytes, cudaMemcpyDefault)); });
  cases.verify(sum(cases.device, pageable) == sum(cases.host, pageable));
}

}  // namespace

void add_sums(suite& cases) {
  cases.add("sum_decimal128", [&] {
    auto const values = amounts<int128>(cases.rows);
    compare_sum(cases, as_decimals(values), "CUB Sum of __int128", cub_sum(values));
  });
  cases.add("sum_decimal128_nulls", [&] {
    auto const values = amounts<int128>(cases.rows);
    auto const bits = validity(cases.rows);
    compare_sum(cases, as_decimals(values, 2, bits.data()), "CUB Sum of __int128", cub_sum(values));
  });
  cases.add("sum_decimal64", [&] {
    auto const values = amounts<std::int64_t>(cases.rows);
    compare_sum(cases, as_decimals(values), "CUB Sum of int64", cub_sum(values));
  });
  for (int const binades : {30, 2000}) {
    cases.add(binades == 30 ? "sum_double" : "sum_double_full_range", [&] {
      auto const values = floats<double>(cases.rows, binades);
      compare_sum(cases, values, "CUB Sum of double", cub_sum(values));
    });
  }
  cases.add("sum_double_repeatable", [&] {
    auto const values = floats<double>(cases.rows, 30);
    if (work const baseline = cub_repeatable_sum(values)) {
      compare_sum(cases, values, "CUB gpu_to_gpu Sum of double", baseline);
    }
  });
  cases.add("sum_float", [&] {
    auto const values = floats<float>(cases.rows, 250);
    compare_sum(cases, values, "CUB Sum of float", cub_sum(values));
  });
  cases.add("sum_double_small", [&] { small_async_sum(cases); });
  cases.add("sum_double_from_host", [&] { sum_from_host(cases); });
}

}  // namespace crossfoot::bench
