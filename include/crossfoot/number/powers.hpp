// Powers of ten, and their reciprocals, for host and device.
#pragma once

#include <crossfoot/number/division.hpp>

namespace crossfoot::detail {

inline constexpr int limb_digits = 19;  // 10^19 < 2^64
inline constexpr int max_digits = 38;   // 10^38 < 2^127

struct power_table {
  wide<2> values[max_digits + 1];
  divisor divisors[limb_digits + 1];
};

CROSSFOOT_HOST_DEVICE constexpr power_table make_power_table() noexcept {
  power_table table{};
  wide<2> power{1, 0};
  for (int exponent = 0; exponent <= max_digits; ++exponent) {
    table.values[exponent] = power;
    if (exponent <= limb_digits) table.divisors[exponent] = make_divisor(power[0]);
    multiply_in_place(power, 10);
  }
  return table;
}

#ifdef __CUDA_ARCH__
#define CROSSFOOT_POWERS device_powers
#else
#define CROSSFOOT_POWERS host_powers
#endif

inline constexpr power_table host_powers = make_power_table();
#ifdef __CUDACC__
[[maybe_unused]] static __device__ constexpr power_table device_powers = make_power_table();
#endif

/// For an exponent in [0, 38].
CROSSFOOT_INLINE constexpr wide<2> power_of_ten(int exponent) noexcept {
  return CROSSFOOT_POWERS.values[exponent];
}

/// For an exponent in [0, 19].
CROSSFOOT_INLINE constexpr divisor power_of_ten_divisor(int exponent) noexcept {
  return CROSSFOOT_POWERS.divisors[exponent];
}

#undef CROSSFOOT_POWERS

}  // namespace crossfoot::detail
