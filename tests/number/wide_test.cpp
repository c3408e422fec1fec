#include "number/wide_case.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"
#include "support/values.hpp"

namespace crossfoot::test {
namespace {

template <int N>
wide_case<N> any_case(random_values& random) {
  wide_case<N> made{};
  for (int i = 0; i < N; ++i) {
    made.a[i] = random.limb();
    made.b[i] = random.limb();
  }
  made.shift = random.between(0, 64 * N - 1);
  made.divisor = {random.limb(), random.one_in(2) ? 0 : random.limb() >> random.below(64)};
  if (is_zero(made.divisor)) made.divisor[0] = random.limb() >> random.below(64) | 1;
  if (random.one_in(2)) {  // Next to a multiple, where a quotient estimate needs its corrections.
    big const divisor = to_big(made.divisor, false);
    made.a = from_big<detail::wide<N>>(to_big(made.a, false) / divisor * divisor +
                                       random.between(-1, 1));
  }
  return made;
}

template <int N>
void check_width(bool on_device) {
  random_values random;
  std::vector<wide_case<N>> cases(100);
  for (auto& one : cases) one = any_case<N>(random);
  run_cases(on_device, cases);

  big const modulus = power(2, 64 * N);
  auto const value = [](auto const& limbs) { return to_big(limbs, false); };
  for (auto const& one : cases) {
    big const a = value(one.a), b = value(one.b);
    big const same = (modulus - 1) / (power(2, 64) - 1) * one.a[0];
    RC_ASSERT(value(one.sum) == (a + b) % modulus);
    RC_ASSERT(value(one.difference) == (a + modulus - b) % modulus);
    RC_ASSERT(value(one.product) == a * b);
    RC_ASSERT(value(one.doubled) == 2 * same % modulus);
    RC_ASSERT(value(one.cancelled) == (a + modulus - same) % modulus);
    RC_ASSERT(value(one.square) == same * same);
    RC_ASSERT(value(one.left) == (a << one.shift) % modulus);
    RC_ASSERT(value(one.right) == a >> one.shift);
    RC_ASSERT(value(one.quotient) == a / value(one.divisor));
    RC_ASSERT(value(one.remainder) == a % value(one.divisor));
    RC_ASSERT(one.less == (a < b));
    RC_ASSERT(one.width == (a == 0 ? 0 : static_cast<int>(msb(a)) + 1));
  }
}

class Wide : public BackendTest {};
CROSSFOOT_ON_BOTH(Wide);

TEST_P(Wide, ArithmeticEqualsBigIntegerArithmetic) {
  property([] {
    check_width<2>(GetParam() == place::gpu);
    check_width<3>(GetParam() == place::gpu);
    check_width<4>(GetParam() == place::gpu);
    check_width<5>(GetParam() == place::gpu);
  });
}

TEST(Divisor, ReciprocalIsExact) {
  property([] {
    random_values random;
    for (std::uint64_t top = 256; top < 512; ++top) {
      std::uint64_t const value = top << 55 | random.limb() >> 9;
      RC_ASSERT(big{detail::make_divisor(value).reciprocal} ==
                (power(2, 128) - 1) / value - power(2, 64));
    }
  });
}

}  // namespace
}  // namespace crossfoot::test
