#include <crossfoot/crossfoot.hpp>

#include "support/columns.hpp"

#include <charconv>

namespace crossfoot::test {
namespace {

/// A row's exact result: nothing for a null, or why it has none.
using row_value = std::variant<std::monostate, errc, rational>;

rational value_of(exact const& row, type of) {
  return row.value * (is_float(of) ? unit_of(2, -1074) : unit_of(radix_of(of), -of.scale()));
}

rounding any_mode() { return static_cast<rounding>(any_between(0, 7)); }

type any_result(int radix = any_of({10, 10, 2})) {
  int const scale = static_cast<int>(any_between(-3, 24));
  if (radix == 2) return type::binary_fixed(scale);
  return any_of({type::decimal128(scale), type::decimal128(scale), type::decimal64(scale % 7),
                 type::decimal32(scale % 3)});
}

/// `call(n)` computes the first n rows. It must fail on the first bad row and be right before it.
void check_rows(std::size_t rows, type result, rounding mode,
                std::function<row_value(std::size_t)> const& exact_row,
                std::function<column(std::size_t)> const& call) {
  std::vector<scalar> right;
  errc failure = errc::none;
  while (right.size() < rows && failure == errc::none) {
    row_value const row = exact_row(right.size());
    if (auto const* const value = std::get_if<rational>(&row)) {
      if (is_float(result)) {
        right.push_back(*expected({numerator(*value)}, result, denominator(*value)));
        continue;
      }
      rational const places = *value * unit_of(radix_of(result), result.scale());
      auto const rounded = round_to_integer(places, mode);
      auto const stored =
          expected({rounded.value_or(*round_to_integer(places, rounding::down))}, result);
      failure = !stored ? errc::overflow : !rounded ? errc::inexact : errc::none;
      if (failure == errc::none) right.push_back(*stored);
    } else if (std::holds_alternative<errc>(row)) {
      failure = std::get<errc>(row);
    } else {
      right.emplace_back(result, nullptr);
    }
  }
  RC_ASSERT(rows_of(call(right.size())) == right);
  if (failure == errc::none) return;
  RC_ASSERT(fails_with(failure, "row " + std::to_string(right.size()) + " ", [&] { call(rows); }));
  RC_ASSERT(error_of([&] { call(rows); })->index() == right.size());
}

sample_column any_operand(type of, std::size_t rows) {
  sample_column column = any_column(of, rows, {.max_bits = any_of({20, 40, 64, 127})});
  random_values random;
  if (rows != 0 && of.id() >= type_id::decimal32 && random.one_in(8))
    column.spoil(random.below(rows), random);
  return column;
}

class Elementwise : public BackendTest {};
CROSSFOOT_ON_BOTH(Elementwise);

TEST_P(Elementwise, ProductsAndQuotientsAreRoundedOnce) {
  for (bool const dividing : {false, true}) {
    property([&] {
      std::size_t const rows = any_length(11);
      sample_column const a = any_operand(any_fixed_type(), rows);
      int const radix = radix_of(a.type());
      sample_column const b = any_operand(any_of({any_result(radix), type::int64()}), rows);
      type const result = any_result(radix);
      rounding const mode = any_mode();
      executor const on = any_executor();
      placed_column const left = a.place(on), right = b.place(on);
      bool const constant = rows != 0 && b[0] && b[0]->finite() && any_between(0, 3) == 0;
      auto const exact_row = [&](std::size_t row) -> row_value {
        auto const &x = a[row], &y = b[constant ? 0 : row];
        if (!x || !y) return {};
        if (x->undefined || y->undefined) return errc::invalid_value;
        if (dividing && y->value == 0) return errc::division_by_zero;
        rational const factor = value_of(*y, b.type());
        return value_of(*x, a.type()) * (dividing ? 1 / factor : factor);
      };
      check_rows(rows, result, mode, exact_row, [&](std::size_t count) {
        operand const second =
            constant ? operand{*expected(*b[0], b.type())} : right.view.slice(0, count);
        return (dividing ? divide(on, left.view.slice(0, count), second, result, mode)
                         : multiply(on, left.view.slice(0, count), second, result, mode));
      });
    });
  }
}

TEST_P(Elementwise, RescalingAndFloatResultsAreRoundedOnce) {
  property([] {
    sample_column const column = any_operand(any_fixed_type(), any_length(11));
    type const result = any_of({any_result(), any_result(), type::float64(), type::float32()});
    rounding const mode = any_mode();
    executor const on = any_executor();
    placed_column const values = column.place(on);
    auto const exact_row = [&](std::size_t row) -> row_value {
      if (!column[row]) return {};
      return column[row]->undefined ? row_value{errc::invalid_value}
                                    : value_of(*column[row], column.type());
    };
    check_rows(column.size(), result, mode, exact_row, [&](std::size_t count) {
      column_view const rows = values.view.slice(0, count);
      if (!is_float(result)) return rescale(on, rows, result, mode);
      return result.size() == 8 ? to_double(on, rows) : to_float(on, rows);
    });
  });
}

template <class Float>
rational printed_value(Float value) {
  char text[40];
  std::string digits{text,
                     std::to_chars(text, std::end(text), value, std::chars_format::scientific).ptr};
  int const exponent = std::stoi(digits.substr(digits.find('e') + 1));
  digits.resize(digits.find('e'));
  int const decimals =
      std::erase(digits, '.') == 0 ? 0 : static_cast<int>(digits.size()) - (value < 0 ? 2 : 1);
  return std::stoll(digits) * unit_of(10, exponent - decimals);
}

TEST_P(Elementwise, FloatsAreReadAsBitsOrAsDigits) {
  property([] {
    bool const single = any_of({false, true}), shortest = any_of({false, true});
    sample_column column{single ? type::float32() : type::float64()};
    std::vector<double> floats(any_length(10));
    random_values random;
    for (double& value : floats) {
      value = single ? random.floating<float>(100, 145) : random.floating<double>(980, 1043);
      if (random.one_in(3000)) value = random.one_in(2) ? NAN : -HUGE_VAL;
      column.push_float(value);
      if (random.one_in(50)) column.hide_last();
    }
    type const result = any_result();
    rounding const mode = any_mode();
    executor const on = any_executor();
    placed_column const values = column.place(on);
    auto const exact_row = [&](std::size_t row) -> row_value {
      if (!column[row]) return {};
      if (!column[row]->finite()) return errc::invalid_value;
      if (!shortest) return value_of(*column[row], column.type());
      return single ? printed_value(static_cast<float>(floats[row])) : printed_value(floats[row]);
    };
    check_rows(column.size(), result, mode, exact_row, [&](std::size_t count) {
      return (shortest ? from_shortest : from_double)(on, values.view.slice(0, count), result,
                                                      mode);
    });
  });
}

TEST_P(Elementwise, TextIsRoundedOnce) {
  property([] {
    random_values random;
    std::size_t const rows = any_length(11);
    sample_column offsets{any_of({type::int32(), type::int64()})};
    std::string bytes = "before";
    std::vector<row_value> values;
    big const limit = power(10, any_of({6, 25, 45}));
    for (std::size_t row = 0; row < rows; ++row) {
      offsets.push(bytes.size());
      big const digits = random.coefficient(limit);
      int const decimals = random.between(0, 20), exponent = random.between(-3, 3);
      bytes +=
          decimal_text(digits, decimals) + (exponent != 0 ? "e" + std::to_string(exponent) : "");
      values.emplace_back(digits * unit_of(10, exponent - decimals));
      if (random.one_in(1500)) bytes += " EUR", values.back() = errc::bad_text;
      if (random.one_in(20)) offsets.hide_last(), values.back() = {};
    }
    offsets.push(bytes.size());
    std::vector<int> words(bytes.size() / 4 + 1);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    executor const on = any_executor();
    auto const text = repeated(any_of<executor>({on, cpu{1}}), words, words.size());
    placed_column const bounds = offsets.place(on);
    type const result = any_result();
    rounding const mode = any_mode();
    check_rows(
        rows, result, mode, [&](std::size_t row) { return values[row]; },
        [&](std::size_t count) {
          return parse(on,
                       {bounds.view.slice(0, count + 1),
                        static_cast<char const*>(text->view.data()), bytes.size()},
                       result, mode);
        });
  });
}

TEST_P(Elementwise, AllocationGivesLeftoversToTheLargestRemainders) {
  property([] {
    random_values random;
    std::size_t const rows = 1 + any_length(12);
    sample_column weights{
        any_of({type::decimal128(4), type::decimal128(0), type::decimal32(2), type::int64()})};
    big const heaviest = std::min(limit_of(weights.type()), power(2, any_of({1, 8, 62, 127})));
    big total;
    for (std::size_t row = 0; row < rows; ++row) {
      weights.push(row == 0 ? heaviest : abs(random.coefficient(heaviest)));
      if (row != 0 && random.one_in(20)) weights.hide_last();
      if (weights[row]) total += weights[row]->value;
    }
    type const of =
        any_of({type::decimal128(2), type::decimal64(2), type::binary_fixed(8), type::int32()});
    big const amount = random.coefficient(limit_of(of));

    std::vector<big> parts(rows), rests(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (weights[row]) divide_qr(abs(amount) * weights[row]->value, total, parts[row], rests[row]);
    }
    std::vector<std::size_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order,
                             [&](std::size_t a, std::size_t b) { return rests[a] > rests[b]; });
    big const left_over = abs(amount) - std::accumulate(parts.begin(), parts.end(), big{});
    for (std::size_t i = 0; i < left_over; ++i) ++parts[order[i]];

    executor const on = any_executor();
    auto const result = rows_of(allocate(on, *expected({amount}, of), weights.place(on)));
    for (std::size_t row = 0; row < rows; ++row) {
      RC_ASSERT(result[row] ==
                (weights[row] ? *expected({parts[row] * amount.sign()}, of) : scalar{of, nullptr}));
    }
  });
}

TEST_P(Elementwise, ErrorsNameTheCause) {
  std::vector const prices{19.99_dec, 0.10_dec};
  std::vector const weights{1, -2};
  type const cents = type::decimal128(2);
  auto const converted = multiply(plain(), prices, 1.084250_dec, cents, rounding::half_even);
  EXPECT_EQ(converted.to_host<decimal<2>>(), (std::vector{21.67_dec, 0.11_dec}));
  EXPECT_TRUE(fails_with(errc::division_by_zero, "divide: row 0 (19.99) divides by zero",
                         [&] { std::ignore = divide(plain(), prices, 0, cents, rounding::up); }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "no float64", [&] {
    std::ignore = multiply(plain(), prices, 1.5, cents, rounding::up);
  }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "radix", [&] {
    std::ignore = multiply(plain(), prices, prices, type::binary_fixed(8), rounding::up);
  }));
  EXPECT_TRUE(fails_with(errc::bad_argument, "differ in length", [&] {
    std::ignore = multiply(plain(), prices, std::vector{1}, cents, rounding::up);
  }));
  EXPECT_TRUE(fails_with(errc::invalid_value, "row 1 (-2) is negative",
                         [&] { std::ignore = allocate(plain(), 1.00_dec, weights); }));
  EXPECT_TRUE(fails_with(errc::division_by_zero, "no weight",
                         [&] { std::ignore = allocate(plain(), 1.00_dec, std::vector{0}); }));
  auto const parsing = [&](std::vector<int> const& offsets) {
    return [=] { std::ignore = parse(plain(), {offsets, "1.5n/a", 6}, cents); };
  };
  EXPECT_TRUE(fails_with(errc::bad_text, "row 1 (\"n/a\") is not a number", parsing({0, 3, 6})));
  EXPECT_TRUE(fails_with(errc::bad_argument, "offsets of row 1", parsing({0, 3, 7})));
  EXPECT_TRUE(fails_with(errc::bad_argument, "at least one", parsing({})));
}

}  // namespace
}  // namespace crossfoot::test
