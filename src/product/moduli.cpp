#include "product/moduli.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace crossfoot::detail {
namespace {

factor_modulus modulus_of(std::uint32_t value) {
  auto const power_of_two = [&](int exponent) {
    return static_cast<std::uint32_t>((uint128{1} << exponent) % value);
  };
  factor_modulus made{{~std::uint64_t{0} / value, value, ~0U / value + 1}, {}, {}, 0};
  made.inverse = 1 / static_cast<float>(value);
  if (double{made.inverse} * value < 1) made.inverse = std::nextafter(made.inverse, 1.0F);
  int const parts = value <= byte_remainders::largest_modulus ? 4 : 1;
  for (int word = 0; word < factor_modulus::max_words; ++word) {
    for (int part = 0; part < parts; ++part)
      made.places[word] |= power_of_two(32 * word + 8 * part) << 8 * part;
    made.minus_bias[word] = value - power_of_two(32 * word + 31);
  }
  return made;
}

/// By the extended Euclidean algorithm. The two are coprime.
std::uint64_t inverse_of(std::int64_t x, std::int64_t modulus) {
  std::int64_t inverse = 0, next = 1;
  for (std::int64_t rest = modulus; x != 0; rest = std::exchange(x, rest % x))
    inverse = std::exchange(next, inverse - rest / x * next);
  return inverse < 0 ? inverse + modulus : inverse;
}

void write_digits(wide<5> const& x, std::uint32_t (&digits)[remainder_weights::max_digits]) {
  for (int d = 0; d < remainder_weights::max_digits; ++d)
    digits[d] = static_cast<std::uint32_t>(x[d / 2] >> (d % 2 * 32));
}

}  // namespace

remainder_system::remainder_system(std::uint32_t largest, int bits) {
  assert(bits <= 2 * max_factor_bits + max_length_bits);
  auto const chosen = [&] { return std::span{list.moduli}.first(list.count); };
  wide<5> product{1};
  for (std::uint32_t next = largest; bit_width(product) <= bits + 2; --next) {
    auto const is_coprime = [&](modulus const& one) { return std::gcd(one.value, next) == 1; };
    if (!std::ranges::all_of(chosen(), is_coprime)) continue;
    assert(list.count < max_moduli);
    list.moduli[list.count++] = modulus_of(next);
    multiply_in_place(product, next);
  }
  spare_bits = bit_width(product) - 3 - bits;

  weights.count = list.count;
  weights.digits = divide_up(bits + spare_bits + 1, 32);
  write_digits(negate_if(product, true), weights.minus_product);
  for (int m = 0; m < list.count; ++m) {
    std::uint32_t const value = list.moduli[m].value;
    wide<5> weight{1};
    std::uint64_t rest = 1;
    for (modulus const& other : chosen()) {
      if (other.value == value) continue;
      multiply_in_place(weight, other.value);
      rest = rest * other.value % value;
    }
    std::uint64_t const inverse = inverse_of(static_cast<std::int64_t>(rest), value);
    multiply_in_place(weight, inverse);
    auto const share =
        static_cast<std::uint32_t>((inverse << remainder_weights::share_bits) / value);
    weights.entries[m] = {list.moduli[m], share, {}};
    write_digits(weight, weights.entries[m].weight);
  }
}

}  // namespace crossfoot::detail
