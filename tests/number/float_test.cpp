#include "number/float_case.hpp"
#include "number/outcomes.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"

namespace crossfoot::test {
namespace {

template <class Float>
Float nearest_to(rational const& value) {
  return nearest<Float>(numerator(value), denominator(value));
}

template <class Float>
void check(bool on_device, std::vector<float_case<Float>>& cases) {
  run_cases(on_device, cases);
  for (auto const& one : cases) {
    rational const unit = unit_of(one.type.radix, -one.type.scale);
    SCOPED_TRACE(testing::Message() << one.value << " at scale " << one.type.scale);
    ASSERT_EQ(to_big(one.converted), to_big(nearest_to<Float>(to_big(one.coefficient) * unit)));
    if (!std::isfinite(one.value)) {
      ASSERT_EQ(one.binary.failure, errc::invalid_value);
      ASSERT_EQ(one.shortest.failure, errc::invalid_value);
      continue;
    }
    ASSERT_EQ(shown(one.binary),
              expected_outcome(binary_value(one.value) / unit, one.type, one.mode));
    ASSERT_EQ(shown(one.shortest),
              expected_outcome(shortest_value(one.value) / unit, one.type, one.mode));
  }
}

template <class Float>
float_case<Float> any_case(random_values& random) {
  using limits = std::numeric_limits<Float>;
  float_case<Float> one{};
  one.type = any_format(random, random.one_in(4) ? 2 : 10);
  one.mode = any_mode(random);
  rational const unit = unit_of(one.type.radix, -one.type.scale);
  big const limit = largest_coefficient(one.type);

  // A value or a tie of the type, or the float beside it; or any float at all.
  rational const tie{2 * random.coefficient(limit + 1) + random.between(0, 1), 2};
  one.value = nearest_to<Float>(tie * unit);
  if (random.one_in(4)) one.value = std::nextafter(one.value, random.one_in(2) ? 0 : 2 * one.value);
  if (random.one_in(8)) one.value = random.floating<Float>(0, 2 * limits::max_exponent - 1);
  if (random.one_in(50)) one.value = random.one_in(2) ? limits::quiet_NaN() : -limits::infinity();

  // Any coefficient, or one at or beside the midpoint of two floats.
  big coefficient = random.coefficient(limit);
  Float const near = nearest_to<Float>(coefficient * unit);
  if (random.one_in(2) && std::isfinite(near)) {
    rational const middle = (binary_value(near) + binary_value(std::nextafter(near, Float{0}))) / 2;
    coefficient = *round_to_integer(middle / unit, rounding::down) + random.between(-1, 1);
  }
  one.coefficient = from_big<int128>(std::clamp(coefficient, -limit, limit));
  return one;
}

template <class Float>
void check_any(bool on_device) {
  random_values random;
  std::vector<float_case<Float>> cases(100);
  for (auto& one : cases) one = any_case<Float>(random);
  check(on_device, cases);
}

/// Every power of two from the least subnormal, where the gap below is half that above, and its
/// neighbours; at a scale that shows all their shortest digits, if there is one.
template <class Float>
void check_powers_of_two(bool on_device) {
  using limits = std::numeric_limits<Float>;
  std::vector<float_case<Float>> cases;
  for (Float value = limits::denorm_min(); std::isfinite(value); value *= 2) {
    int const scale = std::clamp(20 - static_cast<int>(std::log10(value)), -76, 76);
    for (Float const toward : {Float{0}, value, limits::infinity()}) {
      float_case<Float>& one = cases.emplace_back();
      one.value = std::nextafter(value, toward);
      one.coefficient = std::ssize(cases);
      one.type = {10, scale, 38};
      one.mode = rounding::up;
    }
  }
  check(on_device, cases);
}

class Floats : public BackendTest {};
CROSSFOOT_ON_BOTH(Floats);

TEST_P(Floats, ConvertWithOneRounding) {
  property([] {
    check_any<float>(GetParam() == place::gpu);
    check_any<double>(GetParam() == place::gpu);
  });
}

TEST_P(Floats, PowersOfTwoHaveTheirShortestDigits) {
  check_powers_of_two<float>(GetParam() == place::gpu);
  check_powers_of_two<double>(GetParam() == place::gpu);
}

}  // namespace
}  // namespace crossfoot::test
