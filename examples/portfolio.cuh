// A book of European calls, revalued under random one-factor scenarios.
#pragma once

#include <cstddef>
#include <cstdint>

namespace portfolio {

inline constexpr int trades = 1024;
inline constexpr int desks = 4;

/// A standard normal that depends on its counter alone, so any thread may draw it: SplitMix64.
__device__ inline double normal(std::uint64_t counter) {
  std::uint64_t x = (counter + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return normcdfinv((static_cast<double>((x ^ x >> 31) >> 12) + 0.5) * 0x1p-52);
}

/// The profit or loss of trade `row % trades` in scenario `row / trades`.
struct profit {
  __device__ double operator()(std::size_t row) const {
    int const trade = static_cast<int>(row % trades);
    double const shock = 0.6 * normal(~(row / trades)) + 0.8 * normal(row);
    double const volatility = 0.1 + 0.01 * (trade % 32);
    double const price = 100 * exp(volatility * (shock - volatility / 2));
    double const contracts = (trade % 3 == 0 ? -10 : 10) * (1 + trade % 100);
    return contracts * (fmax(price - 100, 0.0) - 40 * volatility);
  }
};

}  // namespace portfolio
