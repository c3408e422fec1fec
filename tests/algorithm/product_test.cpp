// Matrix products, and matrices of covariances and correlations.
#include "product/moduli.hpp"
#include "product/products.hpp"
#include "support/matrices.hpp"

#include <cfenv>

namespace crossfoot::test {
namespace {

/// Stands in for cuBLAS, so that the CPU tests the moduli of a GPU too.
void multiply_bytes(detail::blas_call const& call) {
  EXPECT_EQ((call.rows | call.columns | call.depth) % 16, 0U);
  call.for_each_plane<std::int8_t, std::int32_t>([&](auto const* a, auto const* b, auto* c) {
    for (std::size_t cell = 0; cell < call.rows * call.columns; ++cell) {
      auto const* const row = a + cell / call.columns * call.depth;
      c[cell] = std::inner_product(row, row + call.depth, b + cell % call.columns * call.depth, 0);
    }
  });
}

class Product : public BackendTest {
 protected:
  /// Also cuts tiles and windows of any size.
  static executor any_tiling_executor() {
    executor on = any_executor();
    detail::tuning& tuned = detail::backend_of(on)->tuned;
    tuned.tile_bytes = any_of<std::size_t>({0, 0, 1, 1 << 20});
    tuned.window_bits = any_of({0, 0, 0, 1, 56, 127});
    tuned.batch_rows = any_of<std::size_t>({0, 0, 3});
    return on;
  }

  static std::vector<detail::blas> libraries() {
    if (GetParam() == place::gpu) return {{}};
    return {{}, {true, multiply_bytes}};
  }

  /// Makes tiles even for one cell.
  static executor tiling_executor() {
    executor on = plain();
    detail::backend_of(on)->tuned.tile_bytes = 1 << 28;
    return on;
  }
};
CROSSFOOT_ON_BOTH(Product);

type any_partner(type of) {
  return is_float(of) ? any_of({type::float32(), type::float64()}) : any_of({of, type::int32()});
}

/// One side is short, which keeps the oracle quick, and the other may span several tiles.
std::pair<std::size_t, std::size_t> any_sides() {
  std::size_t const few = any_between(0, 4), many = any_of({0, 1, 3, 5, 17, 35});
  return any_between(0, 1) == 0 ? std::pair{few, many} : std::pair{many, few};
}

verdict expected_product(sample_matrix const& a, std::size_t i, sample_matrix const& b,
                         std::size_t j, type result, missing policy) {
  exact total;
  for (std::size_t l = 0; l < a.columns; ++l) {
    if (!counts(a.cells, a.at(i, l), policy) || !counts(b.cells, b.at(l, j), policy)) continue;
    exact const &x = *a.cells[a.at(i, l)], &y = *b.cells[b.at(l, j)];
    auto const sign = [](exact const& one) {
      return one.finite() ? one.value.sign() : int{one.plus_infinity} - int{one.minus_infinity};
    };
    int const signs = sign(x) * sign(y);
    total += x.finite() && y.finite() ? exact{x.value * y.value}
                                      : exact{0, signs == 0, signs > 0, signs < 0};
  }
  auto const fitted = expected(total, result, big{1} << 2148);
  return fitted ? verdict{*fitted} : errc::overflow;
}

TEST_P(Product, EachCellIsRoundedOnce) {
  property([] {
    executor const on = any_tiling_executor();
    type const of = any_type(), other = any_partner(of);
    auto const [rows, columns] = any_sides();
    std::size_t const length = any_length(8);
    sample_matrix const a{on, of, rows, length}, b{on, other, length, columns};
    type const result =
        any_total(is_float(of) ? of : total_type_of(of).with_scale(of.scale() + other.scale()));
    missing const policy = any_of({missing::spread, missing::skip});
    std::vector<verdict> right;
    for (std::size_t cell = 0; cell < rows * columns; ++cell)
      right.push_back(expected_product(a, cell / columns, b, cell % columns, result, policy));
    for (detail::blas const& library : libraries()) {
      check_all(right, [&] {
        return detail::multiply_matrices(on, library, a.view(), b.view(), result, policy);
      });
    }
  });
}

/// Sets the calling thread's rounding mode and, on x86, whether it flushes subnormals to zero.
class float_environment {
 public:
  float_environment(int mode, [[maybe_unused]] bool flush) {
    std::fegetenv(&before_);
    std::fesetround(mode);
#ifdef __x86_64__
    if (flush) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
  }
  ~float_environment() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

// Such products are taken with a fused multiply-add, which is exact only in part of the range.
TEST_P(Product, AlikeFloatsAreExactAtAnyExponentInAnyEnvironment) {
  property([] {
    random_values random;
    bool const narrow = random.one_in(3);
    type const of = narrow ? type::float32() : type::float64();
    int const top = narrow ? 254 : 2046, spread = any_of({0, 3, 22, 23, 24, 50, 90});
    int const first = any_of({0, top, random.between(0, top)});
    int const product =
        any_of({-52, 0, 54, 114, 137, 160, 1023, 2028, 2039, 2047}) + random.between(-2, 2);
    int const second = narrow ? any_of({0, 127, top}) : product + 1023 - first;
    std::size_t const length = any_of({31, 32, 256, 300});
    executor const on = plain();
    auto const alike = [&](std::size_t rows, std::size_t columns, int exponent) {
      sample_matrix made{on, of, rows, columns};
      sample_column cells{of};
      int const high = std::clamp(exponent, 0, top), low = std::max(high - spread, 0);
      while (cells.size() < made.cells.size())
        cells.push_float(narrow ? random.floating<float>(low, high)
                                : random.floating<double>(low, high));
      made.cells = cells;
      made.placed = made.cells.place(on);
      return made;
    };
    sample_matrix const a = alike(3, length, first), b = alike(length, 1, second);
    std::vector<verdict> right;
    for (std::size_t i = 0; i < a.rows; ++i)
      right.push_back(expected_product(a, i, b, 0, type::float64(), missing::spread));
    int const mode = any_of({FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO});
    bool const flush = random.one_in(2);
    check_all(right, [&] {
      float_environment const odd{mode, flush};
      return matmul(on, a.view(), b.view(), type::float64());
    });
  });
}

/// `y` may be `x`.
std::vector<verdict> expected_pairs(sample_matrix const& x, sample_matrix const& y,
                                    std::optional<int> ddof, paired_options const& options) {
  std::vector<verdict> right;
  for (std::size_t i = 0; i < x.columns; ++i) {
    for (std::size_t j = 0; j < y.columns; ++j) {
      if (&x == &y && j < i) {
        right.push_back(verdict{right[j * y.columns + i]});
        continue;
      }
      pair_sums const sums{x.cells, x.line(0, i), y.cells, y.line(0, j), options.policy};
      right.push_back(ddof ? sums.covariance(x.cells.type(), y.cells.type(), *ddof, options)
                           : sums.correlation(options));
    }
  }
  return right;
}

/// A symmetric matrix names its first failure below the diagonal.
std::vector<verdict> failure_below_diagonal(std::vector<verdict> right, std::size_t columns) {
  for (std::size_t cell = 0; cell < right.size(); ++cell) {
    if (cell % columns <= cell / columns && std::holds_alternative<errc>(right[cell]))
      return {right[cell]};
  }
  return right;
}

TEST_P(Product, CovariancesAndCorrelationsAreRoundedOnce) {
  property([] {
    executor const on = any_tiling_executor();
    type const of = any_type();
    std::size_t const rows = any_length(7);
    sample_matrix const x{on, of, rows, any_of<std::size_t>({0, 1, 2, 3, 4})};
    sample_matrix const y{on, any_partner(of), rows, any_of<std::size_t>({1, 3})};
    auto const ddof = any_of<std::optional<int>>({0, 1, std::nullopt, std::nullopt});
    paired_options const options = any_paired_options();
    auto const own = failure_below_diagonal(expected_pairs(x, x, ddof, options), x.columns);
    auto const mixed = expected_pairs(x, y, ddof, options);
    for (detail::blas const& library : libraries()) {
      check_all(own,
                [&] { return detail::pair_columns(on, library, x.view(), {}, ddof, options); });
      check_all(mixed, [&] {
        return detail::pair_columns(on, library, x.view(), y.view(), ddof, options);
      });
    }
  });
}

// Windows cut many of these values off, and the losses have one sign, so they come close to the
// bound that decides whether a cell needs them.
TEST_P(Product, BitsBelowTheWindowsCountWhereTheyChangeTheRounding) {
  property([] {
    random_values random;
    executor const on = tiling_executor();
    detail::backend_of(on)->tuned.window_bits = random.between(50, 70);
    std::size_t const length = any_of({2, 3, 9, 40});
    auto const made = [&](std::size_t columns, int small_share) {
      sample_matrix matrix{on, type::float64(), length, columns};
      sample_column cells{type::float64()};
      while (cells.size() < matrix.cells.size()) {
        int const field = random.between(0, 3) < small_share ? random.between(1000, 1020) : 1023;
        cells.push_float(std::abs(random.floating<double>(field, field)));
      }
      matrix.cells = cells;
      matrix.placed = matrix.cells.place(on);
      return matrix;
    };
    sample_matrix const x = made(5, random.between(0, 3)), y = made(4, random.between(0, 3));
    std::vector<verdict> products;
    for (std::size_t cell = 0; cell < x.columns * y.columns; ++cell) {
      exact total;
      for (std::size_t l = 0; l < length; ++l)
        total += exact{x.cells[x.at(l, cell / 4)]->value * y.cells[y.at(l, cell % 4)]->value};
      products.emplace_back(*expected(total, type::float64(), big{1} << 2148));
    }
    check_all(products, [&] { return matmul(on, x.view().transposed(), y.view()); });
    check_all(expected_pairs(x, y, 1, {type::float64()}),
              [&] { return cov(on, x.view(), y.view()); });
    check_all(expected_pairs(x, y, {}, {type::float64()}),
              [&] { return corr(on, x.view(), y.view()); });
  });
}

TEST(PartialPairs, MergeToTheBitsOfOneCall) {
  property([] {
    cpu const on;
    sample_matrix const x{on, any_type(), any_length(6), any_of<std::size_t>({0, 1, 3})};
    auto const ddof = any_of<std::optional<int>>({1, std::nullopt});
    paired_options const options = any_paired_options();
    auto const part = [&](std::size_t first, std::size_t last) {
      matrix_view const rows{*x.placed,    last - first, x.columns,
                             x.strides[0], x.strides[1], x.at(first, 0)};
      return detail::partial_pairs::of(on, {}, rows, !ddof, options.policy);
    };
    std::size_t const second = any_between(0, x.rows), first = any_between(0, second);
    auto const all = part(first, second).merged(part(second, x.rows)).merged(part(0, first));
    check_all(failure_below_diagonal(expected_pairs(x, x, ddof, options), x.columns),
              [&] { return all.finish(on, x.cells.type(), ddof.value_or(0), options); });
  });
}

TEST_P(Product, SymmetricTilesAndStripsCoverEveryPair) {
  // There are more columns than a strip has lines.
  std::size_t const rows = 5, columns = GetParam() == place::gpu ? 2100 : 290;
  random_values random{20};
  std::vector<std::int64_t> cells(rows * columns);
  for (std::int64_t& cell : cells) cell = random.between(-9, 9);
  std::vector<double> right;
  for (std::size_t cell = 0; cell < columns * columns; ++cell) {
    std::int64_t x = 0, y = 0, xy = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      std::int64_t const a = cells[row * columns + cell / columns];
      std::int64_t const b = cells[row * columns + cell % columns];
      x += a, y += b, xy += a * b;
    }
    right.push_back(static_cast<double>(5 * xy - x * y) / 20);  // One IEEE division.
  }
  for (detail::blas const& library : libraries()) {
    for (std::size_t const bytes : {0, 100000}) {
      executor const on = plain();
      detail::backend_of(on)->tuned.tile_bytes = bytes;
      EXPECT_EQ(
          detail::pair_columns(on, library, {cells, rows, columns}, {}, 1, {}).to_host<double>(),
          right);
    }
  }
}

// The right matrix lies across its lines, and has several patches each way, of which the last are
// short.
TEST_P(Product, EveryPlaceOfALargeOperandCounts) {
  constexpr std::size_t rows = 3, length = 1100, columns = 70;
  random_values random{21};
  std::vector<std::int64_t> a(rows * length), b(length * columns), right(rows * columns);
  for (auto* cells : {&a, &b})
    std::ranges::generate(*cells, [&] { return random.between(-9999, 9999); });
  for (std::size_t cell = 0; cell < right.size(); ++cell) {
    for (std::size_t l = 0; l < length; ++l)
      right[cell] += a[cell / columns * length + l] * b[l * columns + cell % columns];
  }
  for (detail::blas const& library : libraries()) {
    EXPECT_EQ(detail::multiply_matrices(plain(), library, {a, rows, length}, {b, length, columns},
                                        type::int64(), {})
                  .to_host<std::int64_t>(),
              right);
  }
}

TEST_P(Product, SumsReachTheEdgeOfTheModuli) {
  // Every factor is the largest of its width, and the length is a power of two. Strides of zero
  // repeat one value.
  for (detail::blas const& library : libraries()) {
    for (int bits = 2; bits <= 2 * 126; ++bits) {
      big const x = power(2, bits / 2) - 1, y = power(2, bits - bits / 2) - 1;
      std::size_t const length = bits < 240 ? 64 : 1;
      int128 const left[] = {from_big<int128>(x), from_big<int128>(-x)},
                   right = from_big<int128>(y);
      matrix_view const a{{left, 2, type::decimal128(0)}, 2, length, 1, 0};
      matrix_view const b{{&right, 1, type::decimal128(0)}, length, 1, 0, 0};
      type const result = type::decimal256(0);
      ASSERT_EQ(
          rows_of(detail::multiply_matrices(tiling_executor(), library, a, b, result, {})),
          (std::vector{*expected({x * y * length}, result), *expected({-x * y * length}, result)}))
          << bits;
    }
  }
}

TEST(ByteModuli, ReduceEverySumOfBytes) {
  detail::remainder_system const all{256, 2 * detail::max_factor_bits + detail::max_length_bits};
  ASSERT_EQ(all.list.count, detail::max_moduli);
  for (detail::factor_modulus const& by : all.list.moduli) {
    // The quotient rises with x, so it is right throughout if it is right around each step.
    for (std::uint32_t step = by.value; step < 1U << 21; step += by.value) {
      ASSERT_EQ(by.reduce_short(step - 1), by.value - 1) << step;
      ASSERT_EQ(by.reduce_short(step), 0U) << step;
    }
  }
}

TEST_P(Product, LongSumsOfTheLargestRemaindersDoNotOverflow) {
  // These leave the remainder of the greatest size for the first modulus of each back end.
  constexpr std::size_t length = (1 << 17) + 33;
  for (detail::blas const& library : libraries()) {
    std::int64_t const value = library.takes_bytes || GetParam() == place::gpu ? 128 : 1 << 21;
    std::vector const cells{value, value + 1};
    matrix_view const a{cells, 2, length, 1, 0};
    std::int64_t const n = length, mixed = n * value * (value + 1);
    EXPECT_EQ(
        detail::multiply_matrices(tiling_executor(), library, a, a.transposed(), type::int64(), {})
            .to_host<std::int64_t>(),
        (std::vector{n * value * value, mixed, mixed, n * (value + 1) * (value + 1)}));
  }
}

TEST_P(Product, TiesAndCancellationAreExact) {
  double const tiny = 0x1p-1074;
  // clang-format off
  std::vector const a{1.0,   0x1p-53, 0.0,     // A tie goes to the even value,
                      1.0,   0x1p-53, tiny,    // unless the least bit of all breaks it.
                      1.0,   0x3p-53, -tiny,
                      1e308, 0.1,     -1e308,
                      0.1,   0.0,     -0.1};
  // clang-format on
  std::vector const ones{1.0, 1.0, 1.0};
  for (auto const make_executor : {plain, tiling_executor}) {
    executor const on = make_executor();
    auto const found = matmul(on, {a, 5, 3}, {ones, 3, 1}).to_host<double>();
    EXPECT_EQ(found, (std::vector{1.0, 1 + 0x1p-52, 1 + 0x1p-52, 0.1, 0.0}));
    EXPECT_FALSE(std::signbit(found[4]));
  }
}

TEST_P(Product, ErrorsNameTheirCause) {
  std::vector<std::int64_t> const large{1, 1, 1, std::int64_t{1} << 32, 1, 1};
  std::vector const floats{1.0, 2.0, std::nan(""), 4.0, 5.0, 6.0};
  matrix_view const tall{large, 3, 2}, real{floats, 2, 3};
  auto const refused = [](errc code, char const* text, std::function<column()> const& call) {
    EXPECT_TRUE(fails_with(code, text, call));
  };
  refused(errc::overflow, "the product in row 1, column 1 does not fit int64",
          [&] { return matmul(plain(), tall, tall.transposed(), type::int64()); });
  refused(errc::bad_argument, "has 2 columns, and the right one 3 rows",
          [&] { return matmul(plain(), tall, tall); });
  refused(errc::bad_argument, "cannot pair", [&] { return matmul(plain(), tall, real); });
  refused(errc::invalid_value, "the left matrix: row 0, column 2",
          [&] { return matmul(plain(), real, real.transposed(), {}, missing::raise); });
  refused(errc::bad_argument, "have 3 and 2 rows",
          [&] { return corr(plain(), tall, tall.transposed()); });
  refused(errc::bad_argument, "ddof is 0 or 1", [&] { return cov(plain(), tall, 2); });
  refused(errc::bad_argument, "is too large", [&] {
    return cov(plain(), matrix_view{large, 2, 1 << 20, 1, 0});
  });
}

}  // namespace
}  // namespace crossfoot::test
