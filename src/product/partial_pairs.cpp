// Covariances of rows that lie apart: exact sums for each part, which merge and are then finished.
#include "product/pair_jobs.hpp"
#include "product/products.hpp"
#include "product/tiles.hpp"
#include "product/variables.hpp"

#include <algorithm>
#include <cassert>

namespace crossfoot::detail {
namespace {

enum pair_sum { sum_xy, sum_x, sum_y, sum_xx, sum_yy };

/// Where `partial_pairs` keeps what. Pairs with j <= i are numbered row by row.
struct lane_layout {
  explicit lane_layout(partial_pairs const& state)
      : pairs{state.variables * (state.variables + 1) / 2},
        digit_lanes{pairs * (state.correlation ? 5 : 3)},
        first{state.first_digit},
        end{pairs == 0 || state.lanes.empty()
                ? first
                : first + static_cast<int>((state.lanes.size() - 2 * pairs) / digit_lanes)} {}

  [[nodiscard]] std::size_t lane(int digit, pair_sum sum = sum_xy, std::size_t pair = 0) const {
    return 2 * pairs + (digit - first) * digit_lanes + sum * pairs + pair;
  }

  std::size_t pairs, digit_lanes;
  int first, end;
};

/// Sums of values share the digits of the sums of products, as products with 1.
int position_of_one(bool floating) { return floating ? -ieee<double>::unit : 0; }

template <int Capacity>
void write_sum(partial_pairs& state, lane_layout const& layout, pair_sum sum, std::size_t pair,
               long_integer<Capacity> const& value, int shift) {
  for (int digit = layout.first; digit < layout.end; ++digit) {
    std::int64_t const size = static_cast<std::uint32_t>(value.word_at(32 * digit - shift));
    state.lanes[layout.lane(digit, sum, pair)] = value.negative ? -size : size;
  }
}

template <int Capacity>
void read_sum(partial_pairs const& state, lane_layout const& layout, pair_sum sum, std::size_t pair,
              long_integer<Capacity>& value, int shift) {
  // The merged sum is below 2^(32 end + 31), and `thread_sum` leaves room for 38 more bits than it
  // is told. No product reaches past `product_bits`.
  constexpr int product_bits = float_product::max_position + float_product::bits;
  thread_sum digits{32 * layout.first, std::min(32 * layout.end, product_bits)};
  for (int digit = layout.first; digit < layout.end; ++digit)
    digits.add(to_wide(state.lanes[layout.lane(digit, sum, pair)]), 32 * digit);
  product_total total;
  digits.read(total);
  long_product whole;
  whole.assign(total);
  whole.position -= shift;
  value.assign(whole);
}

template <bool Correlation>
void write_pairs(backend& on, blas const& library, variable_set& x, partial_pairs& state) {
  lane_layout const layout{state};
  int const one = position_of_one(x.operand().ref().values.cells.floating);
  for_each_tile(on, library, x.operand(), x.operand(), [&](tile_ref const& tile) {
    tile_moments<Correlation> const moments{tile, x.moments(), x.moments()};
    on.for_parts({0, tile.size()}, tune::thread_rows, [&](row_range part) {
      for (std::size_t index = part.first; index < part.last; ++index) {
        tile_ref::cell const cell = tile.at(index);
        if (!tile.has(cell)) continue;
        std::size_t const pair = cell.i * (cell.i + 1) / 2 + cell.j;
        moments.visit(cell, [&](long_product const& products, bool finite,
                                variable_moments const& a, variable_moments const& b) {
          state.lanes[pair] = static_cast<std::int64_t>(a.count);
          state.lanes[layout.pairs + pair] = finite ? 0 : 1;
          write_sum(state, layout, sum_xy, pair, products, 0);
          write_sum(state, layout, sum_x, pair, a.sum, one);
          write_sum(state, layout, sum_y, pair, b.sum, one);
          if (Correlation) write_sum(state, layout, sum_xx, pair, a.squares, 0);
          if (Correlation) write_sum(state, layout, sum_yy, pair, b.squares, 0);
          return errc::none;
        });
      }
    });
  });
}

}  // namespace

partial_pairs partial_pairs::of(executor const& on, blas const& library, matrix_view const& x,
                                bool correlation, missing policy) {
  backend& worker = *backend_of(on);
  assert(worker.is_host());
  char const* const operation = correlation ? "corr" : "cov";
  require_product_size(operation, x.columns(), x.columns());
  variable_set variables{worker, operation, x, policy, correlation};

  int const one = position_of_one(is_float(x.type()));
  bit_span bits;
  bits.cover(one, one + 1);
  for (line_span const& line : std::span{variables.operand().ref().spans, x.columns()}) {
    if (line.all.end != 0) bits.cover(line.all.lowest, line.all.end);
  }
  partial_pairs state{x.columns(), correlation, 2 * bits.lowest / 32, {}};
  int const end = divide_up(2 * bits.end + bit_width(wide<1>{x.rows()}), 32);
  state.lanes.resize(lane_layout{state}.lane(end));
  (correlation ? write_pairs<true> : write_pairs<false>)(worker, library, variables, state);
  return state;
}

partial_pairs partial_pairs::merged(partial_pairs const& other) const {
  assert(variables == other.variables && correlation == other.correlation);
  partial_pairs both{variables, correlation, std::min(first_digit, other.first_digit), {}};
  lane_layout const to{both};
  both.lanes.resize(to.lane(std::max(lane_layout{*this}.end, lane_layout{other}.end)));
  for (partial_pairs const* part : {this, &other}) {
    std::size_t const shift = to.lane(part->first_digit) - to.lane(to.first);
    for (std::size_t i = 0; i < part->lanes.size(); ++i)
      both.lanes[i < 2 * to.pairs ? i : i + shift] += part->lanes[i];
  }
  return both;
}

column partial_pairs::finish(executor const& on, type input, int ddof,
                             paired_options const& options) const {
  char const* const operation = correlation ? "corr" : "cov";
  type const result = paired_result(operation, input, input, options);
  column made = column_access::make(*backend_of(on), variables * variables, result, true);
  pair_matrix_output const out{
      {{column_access::output(made), result, options.mode}, input, input, ddof}, variables, true};
  lane_layout const layout{*this};
  int const one = position_of_one(is_float(input));
  long_product products;
  variable_moments x, y;
  for (std::size_t i = 0, pair = 0; i < variables; ++i) {
    for (std::size_t j = 0; j <= i; ++j, ++pair) {
      x.count = y.count = lanes[pair];
      bool const finite = lanes[layout.pairs + pair] == 0;
      read_sum(*this, layout, sum_xy, pair, products, 0);
      read_sum(*this, layout, sum_x, pair, x.sum, one);
      read_sum(*this, layout, sum_y, pair, y.sum, one);
      if (correlation) {
        read_sum(*this, layout, sum_xx, pair, x.squares, 0);
        read_sum(*this, layout, sum_yy, pair, y.squares, 0);
        x.find_spread();
        y.find_spread();
      }
      errc const code = correlation ? out.put<true>(i, j, products, finite, x, y)
                                    : out.put<false>(i, j, products, finite, x, y);
      if (code != errc::none) {
        throw_for_cell(operation, correlation ? "the correlation" : "the covariance",
                       {i * variables + j, code}, variables, result);
      }
    }
  }
  return made;
}

}  // namespace crossfoot::detail
