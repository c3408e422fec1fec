#include "number/function_case.hpp"
#include "number/operands.hpp"
#include "number/outcomes.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"

namespace crossfoot::test {
namespace {

using maybe = std::optional<rational>;

template <class T>
void expect(char const* name, T const& result, maybe const& exact, rounding mode) {
  EXPECT_EQ(to_big(result), expected_bits<T>(exact, mode)) << name;
}

template <class A, class B, int Scale>
void check_case(function_case<A, B, Scale> const& one) {
  maybe const a = value_of(one.a), b = value_of(one.b), c = value_of(one.c);
  maybe const product = a && b ? maybe{*a * *b} : maybe{};
  maybe const ratio = a && b && *b != 0 ? maybe{*a / *b} : maybe{};
  auto const steps = ratio && *b > 0 ? round_to_integer(*ratio, one.mode) : std::nullopt;
  rational const unit = unit_of(A::radix, -Scale);

  expect("*", one.product, product, rounding::exact);
  expect("count *", one.multiple, a ? maybe{*a * one.count} : a, rounding::exact);
  expect("remainder", one.rest,
         ratio ? maybe{*a - *round_to_integer(*ratio, rounding::down) * *b} : ratio,
         rounding::exact);
  expect("constructor", one.widened, a, rounding::exact);
  expect("from an integer", one.from_count, rational{one.count}, rounding::exact);
  expect("multiply", one.rounded_product, product, one.mode);
  expect("divide", one.quotient, ratio, one.mode);
  expect("multiply_divide", one.proportion,
         product && c && *c != 0 ? maybe{*product / *c} : maybe{}, one.mode);
  expect("sqrt", one.root,
         a && *a >= 0 ? maybe{root_for_rounding(*a / unit / unit) * unit} : maybe{}, one.mode);
  expect("round_to_increment", one.stepped, steps ? maybe{*steps * *b} : maybe{}, one.mode);
  expect("rescale", one.rescaled, a, one.mode);
  expect("rescale to a type", one.narrowed, a, one.mode);
  expect("rescale to a radix", one.converted, a, one.mode);
  expect("to_chars, from_chars", one.reread, a, one.mode);
  expect("from_double", one.binary, binary_value(one.real), one.mode);
  expect("from_shortest", one.shortest, shortest_value(one.real), one.mode);
  EXPECT_EQ(to_big(one.as_double), to_big(a ? nearest<double>(numerator(*a), denominator(*a)) : 0));
  EXPECT_EQ(one.hash, std::hash<A>{}(a ? one.a : A::invalid()));
}

template <class A, class B, int Scale>
void check_types(bool on_device) {
  random_values random{1};
  std::vector<function_case<A, B, Scale>> cases(2000);
  for (auto& one : cases) {
    one.a = any_operand<A>(random);
    one.b = any_operand<B>(random);
    one.c = any_operand<B>(random);
    one.count = static_cast<std::int64_t>(random.limb()) >> random.below(64);
    one.real = random.floating<double>(1000, 1160);
    one.mode = any_mode(random);
  }
  run_cases(on_device, cases);
  for (auto const& one : cases) {
    check_case(one);
    if (testing::Test::HasFailure()) return;
  }
}

class Functions : public BackendTest {};
CROSSFOOT_ON_BOTH(Functions);

TEST_P(Functions, RoundOnceOrGiveTheInvalidValue) {
#define CHECK(A, B, Scale) check_types<A, B, Scale>(GetParam() == place::gpu)
  CROSSFOOT_FUNCTION_TYPES(CHECK);
}

/// Runs the case, unless it must throw on the host.
void check_exit(bool on_device, decimal<2> value, rounding mode) {
  maybe const exact = value_of(value);
  auto const whole = exact ? round_to_integer(*exact, mode) : std::nullopt;
  bool const fits = whole && *whole >= INT32_MIN && *whole <= INT32_MAX;
  std::vector<exit_case> cases{{value, mode, 0, 0, 0}};
  if (!fits && !on_device) {
    EXPECT_THROW(cases[0].run(), error);
    return;
  }
  run_cases(on_device, cases);
  EXPECT_EQ(cases[0].whole, fits ? *whole : INT32_MIN);
  EXPECT_EQ(to_big(cases[0].as_float), to_big(exact ? nearest<float>(to_big(value), 100) : NAN));
  EXPECT_EQ(to_big(cases[0].as_double), to_big(exact ? nearest<double>(to_big(value), 100) : NAN));
}

TEST_P(Functions, LeaveTheTypeOrFail) {
  for (int mode = 0; mode < 8; ++mode) {
    auto const check = [&](decimal<2> value) {
      check_exit(GetParam() == place::gpu, value, static_cast<rounding>(mode));
    };
    check(decimal<2>::invalid());
    check(std::numeric_limits<decimal<2>>::max());
    for (std::int64_t const whole : {0LL, 2LL, -3LL, 0x7fffffffLL, -0x80000000LL, 1LL << 32}) {
      for (int const cents : {-100, -51, -50, -49, 0, 1, 50, 100}) {
        check(decimal<2>::from_coefficient(100 * whole + cents));
      }
    }
  }
}

}  // namespace
}  // namespace crossfoot::test
