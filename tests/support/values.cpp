#include "support/values.hpp"

namespace crossfoot::test {

random_values::random_values()
    : engine_{*rc::gen::noShrink(
          rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()))} {}

std::uint64_t random_values::limb() {
  constexpr std::uint64_t edges[] = {
      0,          1,          1ULL << 31,         (1ULL << 31) - 1,
      1ULL << 32, 0xffffffff, 1ULL << 63,         ~0ULL >> 1,
      ~0ULL - 1,  ~0ULL,      0x8000000080000000, 0x7fffffff7fffffff};
  if (!one_in(4)) last_limb_ = one_in(2) ? edges[below(std::size(edges))] : engine_();
  return last_limb_;
}

big random_values::coefficient(big const& limit) {
  int const bits = static_cast<int>(msb(limit)) + 1;
  big size;
  switch (below(6)) {
    case 0:
      size = limit - below(3);
      break;
    case 1:
      size = power(2, between(0, bits - 1)) + between(-1, 1);
      break;
    case 2:
      size = power(10, between(0, bits * 3 / 10)) * between(1, 9) + between(-1, 1);
      break;
    default:
      for (int i = 0; i < bits; i += 64) size = size << 64 | limb();
      size &= power(2, one_in(2) ? bits : between(0, bits)) - 1;
  }
  size = abs(size) % (limit + 1);
  return one_in(2) ? -size : size;
}

template <class Float>
Float random_values::floating(int lowest, int highest) {
  using bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  constexpr int fraction_bits = std::numeric_limits<Float>::digits - 1;
  std::uint64_t const fraction = one_in(3) ? (1ULL << below(64)) >> 1 : limb();
  return std::bit_cast<Float>(
      static_cast<bits>(below(2) << (8 * sizeof(Float) - 1) |
                        static_cast<std::uint64_t>(between(lowest, highest)) << fraction_bits |
                        (fraction & ((1ULL << fraction_bits) - 1))));
}

template float random_values::floating(int, int);
template double random_values::floating(int, int);

}  // namespace crossfoot::test
