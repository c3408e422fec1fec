#include "number/operands.hpp"
#include "number/operator_case.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"

namespace crossfoot::test {
namespace {

template <class A, class B>
void check_pair(bool on_device) {
  using result = decltype(A{} + B{});
  random_values random;
  std::vector<operator_case<A, B>> cases(30);
  for (auto& one : cases) {
    one.a = any_operand<A>(random);
    one.b = any_operand<B>(random);
    if (random.one_in(4)) one.b = from_big<B>(expected_bits<B>(value_of(one.a), rounding::up));
  }
  run_cases(on_device, cases);
  for (auto const& one : cases) {
    auto const a = value_of(one.a), b = value_of(one.b);
    using maybe = std::optional<rational>;
    RC_ASSERT(to_big(one.sum) == expected_bits<result>(a && b ? maybe{*a + *b} : maybe{}));
    RC_ASSERT(to_big(one.difference) == expected_bits<result>(a && b ? maybe{*a - *b} : maybe{}));
    RC_ASSERT(to_big(one.negated) == expected_bits<A>(a ? maybe{-*a} : a));
    RC_ASSERT(to_big(one.size) == expected_bits<A>(a ? maybe{abs(*a)} : a));
    // An empty optional equals itself and sorts first, as the invalid value does.
    bool const order[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    RC_ASSERT(std::ranges::equal(one.order, order));
    RC_ASSERT(std::is_lt(one.a <=> one.b) == (a < b));
  }
}

class Operators : public BackendTest {};
CROSSFOOT_ON_BOTH(Operators);

TEST_P(Operators, AreExactOrInvalid) {
#define CHECK(A, B) check_pair<A, B>(GetParam() == place::gpu)
  property([] { CROSSFOOT_OPERAND_PAIRS(CHECK); });
}

using money = decimal<2>;
static_assert(sizeof(money) == 16);
static_assert(alignof(money) == 16 && std::is_trivially_copyable_v<money>);
static_assert(sizeof(decimal64<2>) == 8 && sizeof(decimal32<2>) == 4);
static_assert(money::parse("19.99") + money{1} == decimal64<3>::parse("20.990"));
static_assert(decimal<-2>{300}.coefficient() == 3 && !decimal<-2>{301}.valid());
static_assert(decimal32<2>{9'999'999}.valid() && !decimal32<2>{10'000'000}.valid());
static_assert(!std::is_constructible_v<money, double> && !std::is_convertible_v<int, money>);

TEST(CompoundAssignment, KeepsItsTypeOrBecomesInvalid) {
  auto narrow = decimal32<2>::parse("9999999.98");
  EXPECT_EQ(to_string(narrow += money::parse("0.01")), "9999999.99");
  EXPECT_EQ(to_string(narrow -= decimal<0>{9}), "9999990.99");
  EXPECT_FALSE((narrow += money{10}).valid());
  EXPECT_FALSE((narrow -= money{10}).valid());
}

}  // namespace
}  // namespace crossfoot::test
