// Known values, constant evaluation, and the standard's interfaces.
#include "support/backends.hpp"

#include <crossfoot/number.hpp>
#include <crossfoot/number/fmt.hpp>

#include <iomanip>
#include <unordered_set>

namespace crossfoot::test {
namespace {

using money = decimal<2>;
using enum rounding;

/// Equal in type as well as in value.
template <class A, class B>
constexpr bool same(A a, B b) {
  return std::is_same_v<A, B> && a.coefficient() == b.coefficient();
}

static_assert(same(19.90_dec, money::from_coefficient(1990)));
static_assert(same(-1'000.5_dec, decimal<1>::from_coefficient(-10005)));
static_assert(same(1.5e3_dec, decimal<0>{1500}) && same(25e-3_dec, 0.025_dec));
static_assert(same(99999999999999999999999999999999999999_dec,
                   std::numeric_limits<decimal<0>>::max()));

// Values that other libraries have got wrong.
static_assert(multiply<18>(decimal<18>{30000}, decimal<18>{1}, exact) == 30000_dec);
static_assert(same(divide<2>(2.00_dec, 3.00_dec, half_even), 0.67_dec));
static_assert(same(divide<2>(2.00_dec, 3.00_dec, down), 0.66_dec));
static_assert(same(rescale<2>(4.625000_dec, half_up), 4.63_dec));
static_assert(same(rescale<2>(decimal64<11>{23.11999999999_dec}, half_even), 23.12_dec));
static_assert(same(money::from_double(1.15, half_even), 1.15_dec));
static_assert(same(decimal<7>::from_double(3527.61953125, half_up), 3527.6195312_dec));
static_assert(same(decimal<7>::from_shortest(3527.61953125, half_up), 3527.6195313_dec));
static_assert(same(decimal<9>::from_double(2e14, exact), 200000000000000.000000000_dec));
static_assert(to_double(0.000128946430803531_dec) == 0.000128946430803531);

static_assert(same(19.99_dec * 1.084250_dec, 21.67415750_dec) && same(3 * 0.10_dec, 0.30_dec));
static_assert(same(multiply_divide<0>(1e37_dec, 1e37_dec, 4e36_dec, exact), 25e36_dec));
static_assert(same(remainder(-10_dec, 0.3_dec), -0.1_dec));
static_assert(same(sqrt<6>(2_dec, half_even), 1.414214_dec));
static_assert(same(round_to_increment(1.025_dec, 0.05_dec, half_even), 1.00_dec));
static_assert(same(round_to_increment(1.075_dec, 0.05_dec, half_even), 1.10_dec));
static_assert(same(money::from_double(2.675, half_up), 2.67_dec));
static_assert(same(money::from_shortest(2.675, half_up), 2.68_dec));
static_assert(decimal<9>::from_shortest(0.1F, exact) == 0.1_dec);
static_assert(decimal<9>::from_double(0.1F, down) == 0.100000001_dec);
static_assert(rescale<binary_fixed<4>>(0.1_dec, half_even).coefficient() == 2);
static_assert(to_integer<int>(-2.5_dec, half_even) == -2);
// Through a double, this would first round to the tie 2^24 + 1, and then down.
static_assert(to_float(16777217.0000000001_dec) == 16777218.0F);

static_assert(std::is_convertible_v<decimal64<2>, decimal<20>>);
static_assert(!std::is_convertible_v<decimal64<2>, decimal<23>>);
static_assert(!std::is_constructible_v<money, decimal<3>>);
static_assert(!std::is_constructible_v<money, binary_fixed<0>>);
static_assert(!decimal32<2>{10000000.00_dec}.valid() && decimal32<2>{9999999.99_dec}.valid());

static_assert([] {
  decimal32<2> price{19.99_dec};
  return (price *= -3) == -59.97_dec && !(price *= 1'000'000).valid();
}());

using narrow_limits = std::numeric_limits<decimal32<2>>;
static_assert(narrow_limits::max() == 9999999.99_dec && narrow_limits::lowest() == -9999999.99_dec);
static_assert(narrow_limits::epsilon() == 0.01_dec && !narrow_limits::quiet_NaN().valid());
static_assert(narrow_limits::is_exact && narrow_limits::digits10 == 9 &&
              narrow_limits::radix == 10);
static_assert(std::numeric_limits<binary_fixed<8>>::max().coefficient() == ~(int128{1} << 127));

static_assert([] {
  char text[8] = {};
  money value;
  char const* const end = to_chars(text, text + 8, -12.345_dec).ptr;
  return std::string_view{text} == "-12.345" && from_chars(text, end, value, floor).ptr == end &&
         value == -12.35_dec;
}());

TEST(ToInteger, SaysWhyItFails) {
  EXPECT_TRUE(fails_with(errc::inexact, "2.5 is not whole",
                         [] { std::ignore = to_integer<int>(2.5_dec, exact); }));
  EXPECT_TRUE(fails_with(errc::overflow, "127.5 does not fit 8 bits",
                         [] { std::ignore = to_integer<std::int8_t>(127.5_dec, half_up); }));
  EXPECT_TRUE(fails_with(errc::invalid_value, "to_integer",
                         [] { std::ignore = to_integer<int>(money::invalid(), down); }));
}

TEST(ToInteger, ReachesTheLowestValueOfEachWidth) {
  EXPECT_EQ(to_integer<std::int64_t>(-9223372036854775808.4_dec, half_up), INT64_MIN);
  constexpr int128 lowest = int128{1} << 127;
  EXPECT_TRUE(to_integer<int128>(binary_fixed<-1>{lowest}, exact) == lowest);
  EXPECT_TRUE(fails_with(errc::overflow, "does not fit 128 bits", [] {
    std::ignore = to_integer<int128>(-binary_fixed<-1>{lowest}, exact);
  }));
}

TEST(FromChars, StopsAfterTheNumberAndKeepsTheValueOnFailure) {
  struct {
    std::string_view text;
    int length;
    std::errc code;
    char const* value;
  } const cases[] = {{"1.5,2", 3, {}, "1.50"},
                     {"-.5e+1x", 6, {}, "-5.00"},
                     {"2e", 1, {}, "2.00"},
                     {"2.e-", 2, {}, "2.00"},
                     {"0x10", 1, {}, "0.00"},
                     {"", 0, std::errc::invalid_argument, "7.00"},
                     {"+1", 0, std::errc::invalid_argument, "7.00"},
                     {" 1", 0, std::errc::invalid_argument, "7.00"},
                     {"-.", 0, std::errc::invalid_argument, "7.00"},
                     {"1e36;", 4, std::errc::result_out_of_range, "7.00"},
                     {"0.125;", 5, std::errc::argument_out_of_domain, "7.00"}};
  for (auto const& [text, length, code, right] : cases) {
    money value{7};
    auto const result = from_chars(text.data(), text.data() + text.size(), value);
    EXPECT_EQ(result.ptr - text.data(), length) << text;
    EXPECT_EQ(result.ec, code) << text;
    EXPECT_EQ(to_string(value), right) << text;
  }
}

TEST(FromChars, StopsAtAnyOtherByteInAnyPlace) {
  std::string const digits = "98765432109876543210987";
  for (int byte = 0; byte < 256; ++byte) {
    if (std::isdigit(byte) != 0 || byte == '.' || byte == 'e' || byte == 'E') continue;
    for (std::size_t place = 1; place < digits.size(); ++place) {
      std::string text = digits;
      text[place] = static_cast<char>(byte);
      decimal<0> value;
      ASSERT_EQ(from_chars(text.data(), text.data() + text.size(), value).ptr, &text[place]);
      ASSERT_EQ(to_string(value), digits.substr(0, place));
    }
  }
}

TEST(ToChars, NeedsRoomAndAValidValue) {
  char text[131];
  auto const longest = binary_fixed<128>::from_coefficient(-1);
  EXPECT_EQ(to_chars(text, text + 131, longest), (std::to_chars_result{text + 131, {}}));
  EXPECT_EQ(to_chars(text, text + 130, longest),
            (std::to_chars_result{text + 130, std::errc::value_too_large}));
  EXPECT_EQ(to_chars(text, text + 131, money::invalid()).ec, std::errc::invalid_argument);
}

TEST(Stream, PrintsEveryDigitInItsField) {
  std::ostringstream out;
  out << std::setw(7) << -0.50_dec << ' ' << decimal<-2>{300} << ' '
      << binary_fixed<8>::from_coefficient(96);
  EXPECT_EQ(out.str(), "  -0.50 300 0.375");
  EXPECT_THROW(out << money::invalid(), error);
}

/// Multiples of 1/4 are exact as doubles, so fmt's own text for those is the right text.
TEST(Format, AgreesWithThatOfADouble) {
  for (std::string const options :
       {"", "+", " ", "-", "9", "<9", "*^10", "0>9", "09", "+09", "2"}) {
    for (std::string const precision : {".2f", ".5f"}) {
      for (double const value : {0.0, -0.25, 1234.5}) {
        std::string const spec = "[{:" + options + precision + "}]";
        money const amount = money::from_double(value, exact);
        std::string const right = fmt::format(fmt::runtime(spec), value);
        EXPECT_EQ(fmt::format(fmt::runtime(spec), amount), right);
#ifdef __cpp_lib_format
        EXPECT_EQ(std::vformat(spec, std::make_format_args(amount)), right);
#endif
      }
    }
  }
}

TEST(Format, NeverRounds) {
  EXPECT_EQ(fmt::format("{}<{:.1f} {:.0f} {:.2}", 1.50_dec, 1.50_dec, 20.0_dec, 3_dec),
            "1.50<1.5 20 3.00");
#ifdef __cpp_lib_format
  EXPECT_EQ(std::format("{}<{:>6.1f}", 1.50_dec, 1.50_dec), "1.50<   1.5");
#endif
  EXPECT_TRUE(fails_with(errc::inexact, "1.25 has more than 1 decimals",
                         [] { std::ignore = fmt::format("{:.1f}", 1.25_dec); }));
  for (char const* spec : {"{:e}", "{:.f}", "{:.}", "{:99999}", "{:{}}", "{:{<5}"}) {
    EXPECT_THROW(std::ignore = fmt::format(fmt::runtime(spec), 1_dec, 5), fmt::format_error)
        << spec;
  }
}

TEST(Hash, SpreadsValuesThatDifferInEitherLimb) {
  std::unordered_set<std::size_t> hashes;
  for (int128 i = 1; i <= 1000; ++i) {
    for (int128 const coefficient : {i, -i, i << 64, i << 64 | i}) {
      hashes.insert(std::hash<money>{}(money::from_coefficient(coefficient)));
    }
  }
  EXPECT_EQ(hashes.size(), 4000U);
  EXPECT_EQ((std::unordered_set{1.50_dec, money::parse("1.5"), money::invalid()}.size()), 2U);
}

}  // namespace
}  // namespace crossfoot::test
