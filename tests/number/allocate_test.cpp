#include "number/allocate_case.hpp"
#include "number/operands.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"

namespace crossfoot::test {
namespace {

/// Largest remainders by a stable sort. Nothing if the weights cannot be used.
std::optional<std::vector<big>> right_parts(big const& amount, std::vector<big> const& weights) {
  big const total = std::accumulate(weights.begin(), weights.end(), big{});
  if (total == 0 || *std::ranges::min_element(weights) < 0) return std::nullopt;
  std::vector<big> parts, rests;
  for (big const& weight : weights) {
    parts.push_back(amount * weight / total);
    rests.push_back(abs(amount) * weight % total);
  }
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return rests[a] > rests[b]; });
  big left = abs(amount - std::accumulate(parts.begin(), parts.end(), big{}));
  for (std::size_t i = 0; left > 0; ++i, --left) parts[order[i]] += amount.sign();
  return parts;
}

template <class T, class Weight>
void check_allocations(bool on_device, big const& heaviest) {
  random_values random;
  std::vector<allocate_case<T, Weight>> cases(30);
  for (auto& one : cases) {
    one.amount = any_operand<T>(random);
    one.count = random.below(one.capacity + 1);
    big const most = random.one_in(3) ? big{3} : heaviest;
    for (std::size_t i = 0; i < one.count; ++i) {
      one.weights[i] =
          from_big<Weight>(random.one_in(200) ? big{-1} : abs(random.coefficient(most)));
      if (i > 0 && random.one_in(3)) one.weights[i] = one.weights[random.below(i)];
    }
  }
  run_cases(on_device, cases);
  for (auto const& one : cases) {
    std::vector<big> weights;
    for (std::size_t i = 0; i < one.count; ++i) weights.push_back(to_big(one.weights[i]));
    auto const right =
        value_of(one.amount) ? right_parts(to_big(one.amount), weights) : std::nullopt;
    RC_ASSERT(one.done == right.has_value());
    for (std::size_t i = 0; i < one.count; ++i) {
      RC_ASSERT(to_big(one.parts[i]) == (right ? (*right)[i] : invalid_bits<T>()));
    }
  }
}

class Allocation : public BackendTest {};
CROSSFOOT_ON_BOTH(Allocation);

TEST_P(Allocation, FollowsLargestRemainders) {
  property([] {
    check_allocations<decimal<2>, decimal<4>>(GetParam() == place::gpu, power(10, 38) - 1);
    check_allocations<decimal32<2>, std::int64_t>(GetParam() == place::gpu, power(2, 63) - 1);
  });
}

TEST_P(Allocation, DividesByThreeLimbs) {
  property([] {
    random_values random;
    std::vector<share_case> cases(200);
    for (share_case& one : cases) {
      one.dividend = {random.limb(), random.limb(), random.limb(), random.limb()};
      one.divisor = {random.limb(), random.limb(), random.limb() >> random.below(64)};
      // Over a top limb of 2^63 and lower ones of all ones, an estimate is as wrong as it can be.
      if (random.one_in(4)) one.divisor = {random.limb(), ~0ULL, 1ULL << random.below(64)};
      if (is_zero(one.divisor)) one.divisor[0] = 1;
      if (random.one_in(3)) continue;
      // Just below divisor * 2^64 k, the top limbs are equal and the estimate would not fit.
      big const step = to_big(one.divisor, false) << (random.one_in(2) ? 0 : 64);
      one.dividend = from_big<detail::wide<4>>(to_big(one.dividend, false) / step * step +
                                               random.between(-1, 1));
    }
    run_cases(GetParam() == place::gpu, cases);
    for (share_case const& one : cases) {
      big const dividend = to_big(one.dividend, false), divisor = to_big(one.divisor, false);
      RC_ASSERT(to_big(one.quotient, false) == dividend / divisor);
      RC_ASSERT(to_big(one.remainder, false) == dividend % divisor);
    }
  });
}

TEST(Allocate, SplitsAmongManyEqualWeights) {
  std::vector<int> const weights(20'000, 7);
  std::vector<decimal<2>> parts(weights.size());
  ASSERT_TRUE(allocate(decimal<2>::parse("-523.45"), weights.data(), parts.size(), parts.data()));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    ASSERT_EQ(to_big(parts[i]), i < 12'345 ? -3 : -2);
  }
}

TEST(Allocate, RefusesAWeightBeyondItsDigits) {
  decimal32<0> const weights[] = {decimal32<0>{1}, from_big<decimal32<0>>(power(10, 9))};
  binary_fixed<8> parts[2];
  EXPECT_FALSE(allocate(binary_fixed<8>{1}, weights, 2, parts));
  EXPECT_FALSE(parts[0].valid() || parts[1].valid());
}

static_assert([] {
  int const weights[] = {1, 1, 1};
  decimal<2> parts[3];
  return allocate(decimal<2>{100}, weights, 3, parts) && parts[0].coefficient() == 3334 &&
         parts[1].coefficient() == 3333 && parts[2].coefficient() == 3333;
}());

}  // namespace
}  // namespace crossfoot::test
