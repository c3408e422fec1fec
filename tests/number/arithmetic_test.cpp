#include "number/arithmetic_case.hpp"
#include "number/outcomes.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"

namespace crossfoot::test {
namespace {

/// What `a` is multiplied by to give the exact result in last places (its square, for a root; the
/// count of steps, for an increment or a remainder). Zero for a division by zero.
rational factor_of(arithmetic_case const& one) {
  rational const unit = unit_of(one.to.radix, one.exponent);
  switch (one.what) {
    case operation::multiply:
      return unit * to_big(one.b);
    case operation::multiply_divide:
      return one.c == 0 ? rational{} : unit * to_big(one.b) / to_big(one.c);
    case operation::square_root:
      return unit;
    case operation::convert:
      return unit_of(one.to.radix, one.to.scale) / unit_of(one.from.radix, one.from.scale);
    default:
      return one.b == 0 ? rational{} : unit / to_big(one.b);
  }
}

std::string right_outcome(arithmetic_case const& one) {
  rational const exact = to_big(one.a) * factor_of(one);
  switch (one.what) {
    case operation::multiply_divide:
      if (one.c == 0) return shown(errc::division_by_zero);
      break;
    case operation::divide:
      if (one.b == 0) return shown(errc::division_by_zero);
      break;
    case operation::remainder:
      if (one.b == 0) return shown(errc::division_by_zero);
      return (to_big(one.a) * power(one.to.radix, std::max(one.exponent, 0)) %
              (to_big(one.b) * power(one.to.radix, std::max(-one.exponent, 0))))
          .str();
    case operation::square_root:
      if (one.a < 0) return shown(errc::invalid_value);
      return expected_outcome(root_for_rounding(exact), one.to, one.mode);
    case operation::round_to_increment:
      if (one.b <= 0) return shown(one.b == 0 ? errc::division_by_zero : errc::invalid_value);
      if (auto const steps = round_to_integer(exact, one.mode)) {
        return expected_outcome(*steps * to_big(one.b), one.to, one.mode);
      }
      break;
    default:
      break;
  }
  return expected_outcome(exact, one.to, one.mode);
}

/// Of any size; often small, or made of twos and fives, so that exact results and ties exist.
int128 any_factor(random_values& random, big const& limit) {
  if (random.one_in(2)) return from_big<int128>(random.coefficient(limit));
  big const round = power(2, random.between(0, 20)) * power(5, random.between(0, 12));
  return from_big<int128>((random.one_in(2) ? round : big{1}) * random.between(-3, 25));
}

/// Moves `a` so that the result is at, or next to, an integer or a tie, often at the limit.
void aim(arithmetic_case& one, random_values& random, big const& limit) {
  rational const factor = factor_of(one);
  if (factor == 0) return;
  bool const root = one.what == operation::square_root;
  rational const reach = abs(limit * factor);
  big most = *round_to_integer(root ? root_for_rounding(reach) : reach, rounding::up);
  if (one.what != operation::remainder) most = std::min(most, largest_coefficient(one.to) + 1);
  rational const target{2 * random.coefficient(most) + random.between(-1, 1), 2};
  big const a = *round_to_integer((root ? target * target : target) / factor, rounding::half_up) +
                (random.one_in(2) ? 0 : random.between(-1, 1));
  if (abs(a) <= limit) one.a = from_big<int128>(a);
}

arithmetic_case any_case(operation what, random_values& random) {
  arithmetic_case one{};
  one.what = what;
  one.to = any_format(random, random.one_in(4) ? 2 : 10);
  one.from = any_format(random, what == operation::convert && random.one_in(2) ? 2 : one.to.radix);
  if (what == operation::convert && random.one_in(4)) one.from = any_format(random, 10);
  int const most = std::array{3, 21, 80, 4 * detail::max_scale(one.to.radix)}[random.below(4)];
  one.exponent = random.between(-most, most);
  big const limit = largest_coefficient(one.from);
  big const widest = power(one.to.radix, one.to.radix == 2 ? 127 : 38) - 1;
  one.a = from_big<int128>(random.coefficient(limit));
  one.b = any_factor(random, widest);
  one.c = any_factor(random, widest);
  if (what == operation::round_to_increment && one.b < 0 && !random.one_in(8)) one.b = -one.b;
  if (!random.one_in(3)) aim(one, random, limit);
  return one;
}

class Arithmetic : public BackendTest {
 protected:
  static void check(operation what) {
    property([what] {
      random_values random;
      std::vector<arithmetic_case> cases;
      for (int i = 0; i < 40; ++i) {
        arithmetic_case one = any_case(what, random);
        for (int mode = 0; mode < 8; ++mode) {
          one.mode = static_cast<rounding>(mode);
          cases.push_back(one);
        }
      }
      run_cases(GetParam() == place::gpu, cases);
      for (auto const& one : cases) RC_ASSERT(shown(one.result) == right_outcome(one));
    });
  }
};
CROSSFOOT_ON_BOTH(Arithmetic);

TEST_P(Arithmetic, MultiplyRoundsOnce) { check(operation::multiply); }
TEST_P(Arithmetic, DivideRoundsOnce) { check(operation::divide); }
TEST_P(Arithmetic, MultiplyDivideRoundsOnce) { check(operation::multiply_divide); }
TEST_P(Arithmetic, RemainderIsExact) { check(operation::remainder); }
TEST_P(Arithmetic, SquareRootRoundsOnce) { check(operation::square_root); }
TEST_P(Arithmetic, IncrementRoundsOnce) { check(operation::round_to_increment); }
TEST_P(Arithmetic, RescaleRoundsOnce) { check(operation::convert); }

}  // namespace
}  // namespace crossfoot::test
