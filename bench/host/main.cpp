// The number type beside Arrow's Decimal128, on one thread.
//
// Both sides read the same values and must give the same results, so operands stay where Arrow's
// 128-bit intermediates do not wrap, and roundings are the ones it has. Only our side pays for
// checks of validity and overflow.
#include <crossfoot/number.hpp>

#include "race.hpp"

#include <arrow/util/decimal.h>

#include <cstring>
#include <random>
#include <vector>

namespace crossfoot::bench {
namespace {

using arrow::Decimal128;
using money = decimal<2>;
using rate = decimal<6>;

constexpr std::size_t row_count = 1 << 18;
constexpr int repeats = 15;

/// The same values in our type and in Arrow's.
template <class T>
struct operands {
  std::vector<T> ours;
  std::vector<Decimal128> arrows;
};

/// Every length in [fewest, most] digits is as likely as any other, and so is each sign.
template <class T>
operands<T> draw(std::mt19937_64& random, int fewest, int most, bool is_signed) {
  operands<T> drawn;
  for (std::size_t row = 0; row < row_count; ++row) {
    int128 coefficient = 1 + random() % 9;
    for (auto more = fewest - 1 + random() % (most - fewest + 1); more > 0; --more) {
      coefficient = coefficient * 10 + random() % 10;
    }
    if (is_signed && random() % 2 == 0) coefficient = -coefficient;
    drawn.ours.push_back(T::from_coefficient(coefficient));
    drawn.arrows.emplace_back(static_cast<std::int64_t>(coefficient >> 64),
                              static_cast<std::uint64_t>(coefficient));
  }
  return drawn;
}

bool same(std::string const& ours, std::string const& arrows) { return ours == arrows; }

template <int Scale>
bool same(decimal<Scale> ours, Decimal128 const& arrows) {
  return std::memcmp(&ours, arrows.native_endian_bytes(), sizeof ours) == 0;
}

/// Times two functions of a row over all rows. Throws if they disagree on any.
template <class Ours, class Arrows>
void compare(race const& timer, std::string const& name, Ours ours, Arrows arrows) {
  std::vector<decltype(ours(0))> our_results(row_count);
  std::vector<decltype(arrows(0))> arrow_results(row_count);
  auto const filling = [](auto& results, auto function) {
    return [out = results.data(), function] {
      for (std::size_t row = 0; row < row_count; ++row) out[row] = function(row);
    };
  };
  timer.run(name, filling(our_results, ours), filling(arrow_results, arrows));
  for (std::size_t row = 0; row < row_count; ++row) {
    if (!same(our_results[row], arrow_results[row])) {
      throw std::runtime_error{name + ": the results differ in row " + std::to_string(row)};
    }
  }
}

void compare_text(race const& timer, std::string const& suffix, operands<money> const& amounts) {
  std::vector<std::string> texts;
  for (Decimal128 const& amount : amounts.arrows) texts.push_back(amount.ToString(money::scale));
  compare(
      timer, "parse" + suffix, [&](std::size_t row) { return money::parse(texts[row]); },
      [&](std::size_t row) {
        Decimal128 value;
        std::int32_t precision = 0, scale = 0;
        auto const status =
            Decimal128::FromString(std::string_view{texts[row]}, &value, &precision, &scale);
        if (!status.ok()) throw std::runtime_error{status.ToString()};
        return value;
      });
  compare(
      timer, "print" + suffix, [&](std::size_t row) { return to_string(amounts.ours[row]); },
      [&](std::size_t row) { return amounts.arrows[row].ToString(money::scale); });
}

void compare_arithmetic(race const& timer, std::string const& suffix, operands<money> const& a,
                        operands<rate> const& b) {
  compare(
      timer, "multiply_exact" + suffix, [&](std::size_t row) { return a.ours[row] * b.ours[row]; },
      [&](std::size_t row) { return Decimal128{a.arrows[row] * b.arrows[row]}; });
  compare(
      timer, "multiply_round" + suffix,
      [&](std::size_t row) { return multiply<2>(a.ours[row], b.ours[row], rounding::half_up); },
      [&](std::size_t row) {
        return Decimal128{(a.arrows[row] * b.arrows[row]).ReduceScaleBy(rate::scale, true)};
      });
  compare(
      timer, "divide" + suffix,
      [&](std::size_t row) { return divide<2>(a.ours[row], b.ours[row], rounding::down); },
      [&](std::size_t row) {
        return Decimal128{a.arrows[row].IncreaseScaleBy(rate::scale) / b.arrows[row]};
      });
}

void run(bool csv) {
  race const timer{repeats, csv};
  std::mt19937_64 random{1};
  auto const ledger = draw<money>(random, 3, 11, true);
  compare_text(timer, "_ledger", ledger);
  compare_arithmetic(timer, "_ledger", ledger, draw<rate>(random, 5, 9, false));
  compare_text(timer, "_wide", draw<money>(random, 20, 38, true));
  auto const wide = draw<money>(random, 20, 29, true);
  compare_arithmetic(timer, "_wide", wide, draw<rate>(random, 5, 9, false));
  auto const long_rates = draw<rate>(random, 21, 26, true);
  compare(
      timer, "divide_by_wide",
      [&](std::size_t row) {
        return divide<2>(wide.ours[row], long_rates.ours[row], rounding::down);
      },
      [&](std::size_t row) {
        return Decimal128{wide.arrows[row].IncreaseScaleBy(rate::scale) / long_rates.arrows[row]};
      });
}

}  // namespace
}  // namespace crossfoot::bench

int main(int argc, char** argv) try {
  bool const csv = argc == 2 && std::string_view{argv[1]} == "--csv";
  if (argc > 1 && !csv) {
    std::fputs("usage: crossfoot-bench-host [--csv]\n", stderr);
    return 2;
  }
  crossfoot::bench::run(csv);
} catch (std::exception const& failure) {
  std::fprintf(stderr, "crossfoot-bench-host: %s\n", failure.what());
  return 1;
}
