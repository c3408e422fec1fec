// The Monte Carlo example's values, totalled as they are computed.
#pragma once

#include "baselines.hpp"

#include <crossfoot/algorithm/executor.hpp>

#include <vector>

namespace crossfoot::bench {

array<double> stored_profits(std::size_t rows);
array<int> stored_desks(std::size_t rows);

double fused_profit(gpu const& on, std::size_t rows);
std::vector<double> fused_profit_by_desk(gpu const& on, std::size_t rows);
double iterated_sum(gpu const& on, array<double> const& values);

/// The same function in a plain loop that ends in CUB's BlockReduce, fetched. CUB's TransformReduce
/// unrolls it too far, and is slower.
work cub_profit(std::size_t rows);

}  // namespace crossfoot::bench
