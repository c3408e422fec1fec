// Scans on host threads. Each thread totals its part of the rows, and then writes it from the total
// of the parts before. A running total mostly fits one 128-bit integer; the rows where it does not,
// or where something fails, go through `write_rows`.
#include "core/host_hints.hpp"
#include "reduce/cpu_sum.hpp"
#include "runtime/cpu_backend.hpp"
#include "scan/jobs.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace crossfoot::detail {
namespace {

constexpr int block_bits = 10;
constexpr std::size_t block_rows = std::size_t{1} << block_bits;

/// A narrow total has a magnitude of at most this many bits. Adding any int128 to it cannot wrap
/// around to another narrow total.
constexpr int narrow_bits = 126;

/// The total of some rows since the last head among them.
template <class Storage>
struct scan_node {
  sum_state<Storage> sum;
  bool has_head = false;

  /// Sets `has_head` for these rows, and returns the first that counts: the last head, or `first`.
  std::size_t find_head(scan_pass const& pass, std::size_t first, std::size_t last) noexcept {
    std::size_t row = pass.heads != nullptr ? last : first;
    while (row > first && !has_head) has_head = pass.is_head(--row);
    return row;
  }

  void append(scan_node const& later) noexcept {
    if (later.has_head) {
      *this = later;
    } else {
      sum.merge(later.sum);
    }
  }
};

/// The bits [lowest, end) hold all that are set in some magnitudes.
struct bit_span {
  int lowest = INT32_MAX;
  int end = 0;
};

template <int Words>
bit_span bits_of(total_value<Words> const& total) noexcept {
  bit_span span;
  for (int i = 0; i < Words; ++i) {
    if (total.limbs[i] == 0) continue;
    span.lowest = std::min(span.lowest, 64 * i + std::countr_zero(total.limbs[i]));
    span.end = 64 * (i + 1) - std::countl_zero(total.limbs[i]);
  }
  return span;
}

/// total / 2^base, which is a whole number and narrow.
template <int Words>
int128 narrowed(total_value<Words> const& total, int base) noexcept {
  wide<3> size{};
  for (int i = 0; i < 3 && base / 64 + i < Words; ++i) size[i] = total.limbs[base / 64 + i];
  return to_int128(negate_if(resize<2>(size >> base % 64), total.negative));
}

/// sum * 2^base, with no count of rows.
template <class State>
State widened(int128 sum, int base) noexcept {
  State state;
  state.add_wide_at(sign_extend<3>(to_wide(sum)), base);
  return state;
}

/// Writes rows while they are valid and the total stays narrow and fits the output. Returns the
/// first row that is left, and leaves in `state` the total before it.
template <class Stored>
std::size_t write_narrow(scan_pass const pass, row_range rows, sum_state<int128>& state) {
  auto const total = state.value();
  if (total.kind != special::none || bits_of(total).end > narrow_bits) return rows.first;
  wide<4> const most = (wide<4>{1} << narrow_bits) - wide<4>{1};
  auto const limit = static_cast<uint128>(to_int128(resize<2>(lesser(pass.out.limit, most))));
  valid_range<int128> const fitting{limit, 2 * limit};
  int128 sum = narrowed(total, 0);
  if (!fitting.holds(sum)) return rows.first;

  std::size_t row = rows.first;
  for (; row < rows.last; ++row) {
    int128 value = load_row<Stored>(pass.values.data, row);
    if (pass.values.validity.has_nulls()) value &= -int128{pass.values.validity[row]};
    int128 const before = pass.is_head(row) ? 0 : sum;
    auto const after =
        static_cast<int128>(static_cast<uint128>(before) + static_cast<uint128>(value));
    if (!pass.values.range.holds(value) || !fitting.holds(after)) break;
    int128 const shown = pass.exclusive ? before : after;
    pass.out.width == 16 ? pass.out.put(row, shown) : pass.out.store(row, to_wide(shown));
    sum = after;
  }
  state = widened<sum_state<int128>>(sum, 0);
  return row;
}

std::size_t write_narrow_integers(scan_pass const& pass, row_range rows, sum_state<int128>& state) {
  if (pass.values.width == 16) return write_narrow<int128>(pass, rows, state);
  if (pass.values.width == 8) return write_narrow<std::int64_t>(pass, rows, state);
  return write_narrow<std::int32_t>(pass, rows, state);
}

/// A null is zero.
template <class Float>
CROSSFOOT_INLINE Float float_at(input_ref const& values, std::size_t row) noexcept {
  using bits = typename ieee<Float>::bits;
  return from_bits<Float>(load_row<bits>(values.data, row) & (0 - bits{values.validity[row]}));
}

/// `round_to_float` of sum * 2^exponent, specialized because it is most of a row's work.
template <class Result>
CROSSFOOT_INLINE Result rounded(int128 sum, int exponent) noexcept {
  auto const size = static_cast<uint128>(sum < 0 ? -sum : sum);
  auto high = static_cast<std::uint64_t>(size >> 64);
  auto low = static_cast<std::uint64_t>(size);
  if (high == 0) {
    if (low == 0) return from_bits<Result>(0);
    high = std::exchange(low, 0);
    exponent -= 64;
  }
  int const shift = std::countl_zero(high);
  return round_top_bits<Result>(funnel_left(high, low, shift), low << shift != 0,
                                exponent + 64 - shift, sum < 0);
}

/// Writes a block if its floats are finite, and all its totals are narrow in the unit of the lowest
/// bit that any can have. Returns the first row that is left, and leaves the total before it.
template <class Float, class Result>
CROSSFOOT_INLINE std::size_t write_narrow(scan_pass const& pass, row_range rows,
                                          sum_state<Float>& state) {
  using traits = ieee<Float>;
  using bits = typename traits::bits;
  bits below_least = ~bits{0};  // Zero wraps around, and so is never the least.
  bits most = 0;
  for (std::size_t row = rows.first; row < rows.last; ++row) {
    bits const size = to_bits(without_sign(float_at<Float>(pass.values, row)));
    below_least = std::min<bits>(below_least, size - 1);
    most = std::max(most, size);
  }
  auto const total = state.value();
  if (total.kind != special::none || most >= traits::infinity) return rows.first;
  auto const position_of = [](bits size) { return split_float(from_bits<Float>(size)).position; };
  bit_span span = bits_of(total);
  if (most != 0) {
    span.lowest = std::min(span.lowest, position_of(below_least + 1));
    span.end = std::max(span.end, position_of(most) + traits::fraction_bits + 1 + block_bits);
  }
  int const base = std::min(span.lowest, span.end);
  if (span.end + 1 - base > narrow_bits) return rows.first;

  int128 sum = narrowed(total, base);
  for (std::size_t row = rows.first; row < rows.last; ++row) {
    auto const term = finite_term(float_at<Float>(pass.values, row));
    int128 const before = pass.is_head(row) ? 0 : sum;
    // Only a zero lies below the base, and any shift leaves it so.
    sum = before +
          (int128{static_cast<std::int64_t>(term.value[0])} << ((term.position - base) & 127));
    pass.out.put(row, rounded<Result>(pass.exclusive ? before : sum, base + traits::unit));
  }
  state = widened<sum_state<Float>>(sum, base);
  return rows.last;
}

CROSSFOOT_SIMD_CLONES
std::size_t write_narrow_floats(scan_pass const pass, row_range rows, sum_state<float>& state) {
  return pass.out.width == 8 ? write_narrow<float, double>(pass, rows, state)
                             : write_narrow<float, float>(pass, rows, state);
}

CROSSFOOT_SIMD_CLONES
std::size_t write_narrow_doubles(scan_pass const pass, row_range rows, sum_state<double>& state) {
  return pass.out.width == 8 ? write_narrow<double, double>(pass, rows, state)
                             : write_narrow<double, float>(pass, rows, state);
}

template <class Storage>
scan_node<Storage> total_rows(scan_pass const& pass, row_range rows) {
  scan_node<Storage> node;
  rows.first = node.find_head(pass, rows.first, rows.last);
  auto* sum = sum_range<Storage>;
  if constexpr (!binary_float<Storage>) {
    if (pass.values.width == 8) sum = sum_range<std::int64_t>;
    if (pass.values.width == 4) sum = sum_range<std::int32_t>;
  }
  node.sum = sum(pass.values, false, rows);
  return node;
}

/// Writes any rows, and adds them to `running`.
template <class Storage>
void write_wide(scan_pass const& pass, row_range rows, scan_node<Storage>& running) {
  scan_node<Storage> const added = total_rows<Storage>(pass, rows);  // The output may be the input.
  write_rows(pass, rows, running_sum<Storage>{running.sum});
  running.append(added);
}

template <class Storage, auto WriteNarrow>
void scan_parts(cpu_backend const& on, scan_pass const& pass) {
  row_range const all{0, pass.rows};
  std::vector<scan_node<Storage>> nodes = on.map_parts(
      all, tune::thread_rows, [&](row_range rows) { return total_rows<Storage>(pass, rows); });
  auto& state = *static_cast<sum_state<Storage>*>(pass.state);
  scan_node<Storage> before{state};
  for (scan_node<Storage>& node : nodes) before.append(std::exchange(node, before));
  state = before.sum;

  auto const parts = static_cast<int>(nodes.size());
  on.parallel(parts, [&](int part) {
    row_range const rows = all.part(part, parts);
    scan_node<Storage> running = nodes[part];
    for (std::size_t first = rows.first; first < rows.last; first += block_rows) {
      std::size_t const last = std::min(first + block_rows, rows.last);
      std::size_t const done = WriteNarrow(pass, {first, last}, running.sum);
      if (done != last) write_wide(pass, {done, last}, running);
    }
  });
}

}  // namespace

void scan_column(cpu_backend& on, scan_pass const& pass) {
  if (!pass.values.floating) return scan_parts<int128, write_narrow_integers>(on, pass);
  if (pass.values.width == 4) return scan_parts<float, write_narrow_floats>(on, pass);
  scan_parts<double, write_narrow_doubles>(on, pass);
}

}  // namespace crossfoot::detail
