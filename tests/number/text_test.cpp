#include "number/operands.hpp"
#include "number/text_case.hpp"
#include "support/apply.hpp"
#include "support/backends.hpp"

namespace crossfoot::test {
namespace {

/// Text that is at, or just beside, a value or a tie of `type`; and its value.
std::pair<std::string, rational> any_text(detail::format const& type, random_values& random) {
  big const limit = power(type.radix, type.digits) + 1;
  rational const tie = rational{2 * random.coefficient(limit) + random.between(0, 1), 2} *
                       unit_of(type.radix, -type.scale);
  int const decimals = type.scale + random.between(-3, random.one_in(2) ? 1 : 25);
  big const digits = *round_to_integer(tie * unit_of(10, decimals), rounding::down) +
                     (random.one_in(2) ? 0 : random.between(-1, 1));
  int const exponent = random.one_in(2) ? 0 : random.between(-20, 20);
  std::string text = decimal_text(abs(digits), decimals + exponent);
  if (text.starts_with("0.") && random.one_in(2)) text.erase(0, 1);
  if (random.one_in(8)) text.insert(0, "00");
  if (exponent != 0) text += (random.one_in(2) ? "e" : "E") + std::to_string(exponent);
  return {(digits < 0 ? "-" : random.one_in(8) ? "+" : "") + text, digits * unit_of(10, -decimals)};
}

std::string plain_text(big const& coefficient, detail::format const& type) {
  if (type.radix == 10) return decimal_text(coefficient, type.scale);
  rational value = coefficient * unit_of(2, -type.scale);
  int decimals = 0;
  for (; denominator(value) != 1; ++decimals) value *= 10;
  return decimal_text(numerator(value), decimals);
}

class Text : public BackendTest {};
CROSSFOOT_ON_BOTH(Text);

TEST_P(Text, IsRoundedOnceAndPrintedInFull) {
  property([] {
    random_values random;
    std::vector<text_case> cases(50);
    std::vector<rational> values;
    for (text_case& one : cases) {
      int const digits = std::array{9, 18, 38, 38, 127}[random.below(5)];
      int const radix = digits == 127 ? 2 : 10;
      int const most = random.one_in(2) ? 8 : detail::max_scale(radix);
      one.type = {radix, random.between(-most, most), digits};
      one.mode = static_cast<rounding>(random.below(8));
      auto const [text, value] = any_text(one.type, random);
      one.length = static_cast<int>(text.copy(one.text, sizeof one.text));
      RC_ASSERT(one.length == std::ssize(text));
      values.push_back(value * unit_of(radix, one.type.scale));
    }
    run_cases(GetParam() == place::gpu, cases);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      text_case const& one = cases[i];
      auto const right = round_to_integer(values[i], one.mode);
      big const size = abs(right.value_or(*round_to_integer(values[i], rounding::down)));
      bool const fits = size < power(one.type.radix, one.type.digits);
      RC_ASSERT(one.parsed.failure == (!fits   ? errc::overflow
                                       : right ? errc::none
                                               : errc::inexact));
      if (one.parsed.failure != errc::none) continue;
      RC_ASSERT(to_big(one.parsed.coefficient) == *right);
      RC_ASSERT(std::string(one.printed + one.printed_from, std::end(one.printed)) ==
                plain_text(*right, one.type));
    }
  });
}

TEST(Parse, TakesAnyExponentAndAnyNumberOfDigits) {
  using money = decimal<2>;
  EXPECT_EQ(to_string(money::parse("0e99999999999999999999999")), "0.00");
  EXPECT_EQ(to_string(money::parse("-1e-99999999999999999999999", rounding::floor)), "-0.01");
  EXPECT_EQ(to_string(money::parse("0." + std::string(5000, '0') + "125e5001")), "1.25");
  EXPECT_EQ(to_string(money::parse("0.005" + std::string(5000, '0') + "1", rounding::half_down)),
            "0.01");
  EXPECT_EQ(to_string(money::parse("-0.")), "0.00");
  EXPECT_EQ(to_string(decimal<1>::parse("1.2345e2", rounding::half_up)), "123.5");
  EXPECT_EQ(to_string(decimal64<0>::parse("99999999999999999")), "99999999999999999");
  EXPECT_EQ(to_string(decimal32<3>::parse("-1.23499999", rounding::half_even)), "-1.235");
}

TEST(Parse, ErrorsQuoteTheText) {
  auto const parsing = [](std::string const& text) {
    return [=] { std::ignore = decimal64<2>::parse(text); };
  };
  for (char const* text :
       {"", "-", ".", "+.", "e5", "1e", "1e+", " 1", "1 ", "1,5", "1.2.3", "--1", "nan", "0x1"}) {
    EXPECT_TRUE(
        fails_with(errc::bad_text, '"' + std::string{text} + "\" is not a number", parsing(text)));
  }
  EXPECT_TRUE(
      fails_with(errc::inexact, "\"0.125\" is not exact in decimal(18, 2)", parsing("0.125")));
  EXPECT_TRUE(fails_with(errc::overflow, "does not fit decimal(18, 2)", parsing("1e16")));
  EXPECT_TRUE(fails_with(errc::overflow, "does not fit", parsing("1e999999999")));
  EXPECT_TRUE(fails_with(errc::invalid_value, "to_string",
                         [] { std::ignore = to_string(decimal<2>::invalid()); }));
}

}  // namespace
}  // namespace crossfoot::test
