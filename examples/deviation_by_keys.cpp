// The standard deviation of prices by desk and year, written back to each trade. In SQL:
//
//   SELECT *, stddev_samp(price) OVER (PARTITION BY desk, year) FROM trades
#include <crossfoot/crossfoot.hpp>

#include "pick_executor.hpp"

namespace cf = crossfoot;
using namespace cf::literals;

int main() {
  cf::executor const on = pick_executor();

  // Desk 7's prices differ by cents in 17 digits, which is more than a double has.
  std::vector<std::int32_t> const desk{7, 3, 7, 3, 7, 3, 3, 3};
  std::vector<std::int32_t> const year{2025, 2025, 2025, 2024, 2025, 2025, 2024, 2023};
  std::vector const price{900000000000000.01_dec,
                          10.50_dec,
                          900000000000000.02_dec,
                          99.00_dec,
                          900000000000000.03_dec,
                          12.25_dec,
                          101.00_dec,
                          5.00_dec};

  cf::grouped const groups = cf::group_by(
      on, {desk, year}, {{price, cf::stat::stddev(6, cf::rounding::half_even)}}, cf::row_ids::keep);
  cf::column const deviation = cf::broadcast(on, groups.result(0), groups.ids()).copy_to(cf::cpu{});

  // A group of one trade has no sample deviation, so its row is null.
  std::cout << "desk,year,price,deviation\n";
  for (std::size_t row = 0; row < price.size(); ++row) {
    std::cout << desk[row] << ',' << year[row] << ',' << price[row] << ','
              << cf::to_string(deviation.at(row)) << '\n';
  }
}
