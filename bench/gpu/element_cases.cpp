#include "suite.hpp"

namespace crossfoot::bench {
namespace {

using unary = std::function<column(executor const&, column_view const&)>;
using binary = std::function<column(executor const&, column_view const&, column_view const&)>;

/// The time to move `bytes_per_row`: a copy of half as many reads and writes that many.
work copy_of(std::size_t rows, std::size_t bytes_per_row) {
  std::size_t const bytes = rows * bytes_per_row / 2;
  return [bytes, from = amounts<std::int64_t>(bytes / 8), to = array<char>::on_device(bytes)] {
    check(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault));
    check(cudaStreamSynchronize(nullptr));
  };
}

void compare_unary(suite& cases, column_view const& values, std::size_t bytes_per_row,
                   unary const& call) {
  cases.compare([&] { call(cases.device, values); }, "a copy that moves as many bytes",
                copy_of(cases.rows, bytes_per_row));
  cases.verify(call(cases.device, values), call(cases.host, cases.on_host(values)));
}

void compare_binary(suite& cases, binary const& call) {
  auto const amount_bits = amounts<int128>(cases.rows);
  auto const rate_bits = rates(cases.rows);
  column_view const on_device = as_decimals(rate_bits, 6);
  column_view const on_host = cases.on_host(on_device);
  compare_unary(cases, as_decimals(amount_bits), 48,
                [&](executor const& on, column_view const& values) {
                  return call(on, values, &on == &cases.device ? on_device : on_host);
                });
}

}  // namespace

void add_elementwise(suite& cases) {
  constexpr type cents = type::decimal128(2);
  cases.add("multiply_decimal128", [&] {
    compare_binary(cases, [&](auto const& on, auto const& a, auto const& b) {
      return multiply(on, a, b, cents, rounding::half_even);
    });
  });
  cases.add("divide_decimal128", [&] {
    compare_binary(cases, [&](auto const& on, auto const& a, auto const& b) {
      return divide(on, a, b, cents, rounding::half_even);
    });
  });
  cases.add("to_double_decimal128", [&] {
    compare_unary(cases, as_decimals(amounts<int128>(cases.rows)), 24,
                  [](auto const& on, auto const& values) { return to_double(on, values); });
  });
  cases.add("from_double_decimal128", [&] {
    compare_unary(cases, floats<double>(cases.rows, 30), 24,
                  [&](auto const& on, auto const& values) {
                    return from_double(on, values, cents, rounding::half_even);
                  });
  });
}

}  // namespace crossfoot::bench
