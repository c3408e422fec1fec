// Sums over runs of consecutive rows on the device. Work is split by rows and not by runs, so a
// million tiny runs and one huge one both fill the device.
#include "group/tile_terms.cuh"
#include "reduce/double_digits.cuh"
#include "runtime/gpu_backend.hpp"

#include <cfloat>

namespace crossfoot::detail {
namespace {

constexpr int run_threads = 256;
/// The consecutive rows of one warp.
constexpr std::uint32_t span_bits = 11;
constexpr std::uint32_t span_rows = 1U << span_bits;
constexpr std::uint32_t tile_size = tile_rows::items * warp_lanes;

/// A warp's loads wait for each other, so this brings a later tile nearer in the meantime.
__device__ __forceinline__ void prefetch_tile(input_ref const& values, std::uint32_t first,
                                              std::uint32_t end) noexcept {
  if (first + 3 * tile_size <= end)
    values.prefetch(first + 2 * tile_size + tile_rows::items * lane_index());
}

/// A warp's walk along its span. Each lane holds its part of the open run in registers, as an
/// integer whose lowest bit has the position `base`.
template <class Term>
class run_walker {
  static constexpr int limbs = Term::bits > 64 + (Term::floating ? 0 : 64) ? 5 : 3;

 public:
  /// How far above `base` a float may lie, so that a span's sum leaves the top two bits equal.
  static constexpr int reach = 64 * limbs - 2 - static_cast<int>(span_bits) - Term::bits;

  __device__ run_walker(id_ref const& ids, digit_table const& table, int base,
                        std::uint32_t first_row) noexcept
      : ids_{ids},
        table_{table},
        base_{base},
        positions_{static_cast<unsigned>(greater(
            lesser(reach + 1, 64 * (table.window.end() - digits_touched<std::uint64_t, Term>)-base),
            0))},
        run_{ids.runs.ranks[first_row / warp_lanes] - 1} {}

  /// Takes 32 rows, one from each lane, of which those in `heads` start a run.
  __device__ __forceinline__ void add(Term const& term, std::uint32_t heads,
                                      std::uint32_t& flags) noexcept {
    wide<limbs> value = sign_extend<limbs>(term.value);
    if constexpr (Term::floating) {
      auto const shift = static_cast<unsigned>(term.position - base_);
      if (shift >= positions_) {
        if (!is_zero(term.value))
          flags |= add_outlier(table_, ids_.label(run_of_lane(heads)), term);
        value = {};
      }
      value = value << static_cast<int>(shift);
    }
    if (heads == 0) {
      open_ = open_ + value;
      return;
    }
    open_ = close_runs(ids_, table_, base_, run_, open_, value, heads);
    run_ += __popc(heads);
  }

  /// Takes whole tiles of floats from row `first` on, as far as `last`, while the registers take
  /// all their values. They have no head. Returns the first row that is left.
  __device__ __forceinline__ std::uint32_t add_close_floats(measure_pass const& measure,
                                                            std::uint32_t first, std::uint32_t last,
                                                            std::uint32_t end) noexcept {
    using digits = double_digits<4>;
    static_assert(reach + Term::bits <= digits::bits && span_rows / warp_lanes <= digits::room);
    static_assert(digits::most_unit - ieee<double>::unit + reach <= ieee<double>::max_position,
                  "a special value is never close");
    int const unit = base_ + ieee<double>::unit;
    if (first + tile_size > last || unit > digits::most_unit) return first;
    // The exponent fields, as doubles, of normal values at the positions that the registers take.
    // A float's last bit lies higher than that of the same value as a double.
    bool const narrow = measure.values.width == 4;
    int const at_base = base_ + 1 - (narrow ? float_term::bits - term_t<float>::bits : 0);
    int const least = greater(at_base, narrow ? DBL_MAX_EXP - 2 + FLT_MIN_EXP : 1);
    int const past = at_base + static_cast<int>(positions_);
    digits sum{unit};
    for (; first + tile_size <= last; first += tile_size) {
      tile_rows rows{first + lane_index(), {}};
      for (bool& taken : rows.taken) taken = true;
      prefetch_tile(measure.values, first, end);
      rows.drop_nulls(measure.values.validity);
      double values[tile_rows::items];
      rows.load(measure.values, values);
      exponent_range<double> fields;
      for (double const value : values) fields.add(value);
      if (!__all_sync(all_lanes, fields.lowest() >= least && fields.highest() < past)) break;
      for (double const value : values)
        sum.add(measure.kind == measure_kind::abs_sum ? without_sign(value) : value);
    }
#pragma unroll
    for (int i = 0; i < sum.count; ++i)
      open_ = open_ + (sign_extend<limbs>(to_wide(sum[i])) << i * sum.digit_bits);
    return first;
  }

  __device__ __forceinline__ void finish() noexcept {
    close_runs(ids_, table_, base_, run_, open_, {}, 1);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ std::uint32_t run_of_lane(
      std::uint32_t heads) const noexcept {
    return run_ + __popc(heads << (31 - lane_index()));
  }

  __device__ __noinline__ static std::uint32_t add_outlier(digit_table const& table,
                                                           std::uint32_t group,
                                                           Term term) noexcept {
    if (!table.window.takes(term)) return missed_window;
    table.add(group, term, atomic_add_word{});
    return 0;
  }

  /// Adds to the table each run that ends before one of `heads`, and returns what stays open.
  __device__ __noinline__ static wide<limbs> close_runs(id_ref const& ids, digit_table const& table,
                                                        int base, std::uint32_t run,
                                                        wide<limbs> open, wide<limbs> value,
                                                        std::uint32_t heads) noexcept {
    unsigned const lane = lane_index();
    std::uint32_t const up_to_here = heads << (31 - lane);
    auto const store = [&](std::uint32_t to, wide<limbs> const& sum) {
      if (is_zero(sum)) return;  // Also where there is no run before row 0.
#pragma unroll
      for (int i = 0; i < limbs; ++i)
        table.add_at(ids.label(to), signed_digit(sum, i), base + 64 * i, atomic_add_word{});
    };
    wide<limbs> const first_run = warp_total(up_to_here == 0 ? open + value : open);
    if (lane == 0) store(run, first_run);
    bool const in_last_run = heads >> lane >> 1 == 0;
    if (__popc(heads) > 1) {
      wide<limbs> const sum = warp_prefix(value, up_to_here == 0 ? lane : lane - __clz(up_to_here));
      if (up_to_here != 0 && (heads >> lane >> 1 & 1) != 0) store(run + __popc(up_to_here), sum);
    }
    return in_last_run ? value : wide<limbs>{};
  }

  id_ref const& ids_;
  digit_table const& table_;
  int base_;
  unsigned positions_;  ///< From `base_` on, that both the registers and the table take.
  std::uint32_t run_;
  wide<limbs> open_{};
};

template <class Value, class Term>
__device__ __forceinline__ void load_terms(measure_pass const& measure, tile_rows& rows,
                                           Term (&terms)[tile_rows::items],
                                           std::uint32_t& flags) noexcept {
  rows.drop_nulls(measure.values.validity);
  if constexpr (!std::is_same_v<Value, Term>) {
    rows.drop_nulls(measure.factors.validity);
    Value values[tile_rows::items], factors[tile_rows::items];
    rows.load(measure.values, values, flags);
    rows.load(measure.factors, factors, flags);
#pragma unroll
    for (int i = 0; i < tile_rows::items; ++i) terms[i] = values[i] * factors[i];
  } else if (Term::floating || measure.kind != measure_kind::count) {
    rows.load_values(measure, terms, flags);
  } else {
#pragma unroll
    for (int i = 0; i < tile_rows::items; ++i) terms[i].value = {rows.taken[i] ? 1U : 0U};
  }
}

/// A bit for each tile of the span from `start` to `end`. The whole warp calls this.
__device__ __forceinline__ std::uint32_t tiles_with_heads(run_ref const& runs, std::uint32_t start,
                                                          std::uint32_t end) noexcept {
  static_assert(span_rows / tile_size <= warp_lanes);
  std::uint32_t heads = 0;
#pragma unroll
  for (int i = 0; i < tile_rows::items; ++i) {
    std::uint32_t const row = start + lane_index() * tile_size + i * warp_lanes;
    if (row < end) heads |= __ldg(runs.heads + row / warp_lanes);
  }
  return __ballot_sync(all_lanes, heads != 0);
}

/// Any launch of whole warps works. `Term` is `Value` or its product.
template <class Value, class Term>
__global__ void __launch_bounds__(run_threads, 4)
    runs_kernel(__grid_constant__ id_ref const ids, __grid_constant__ measure_pass const measure,
                std::uint32_t row_count, int base, std::uint64_t* report) {
  std::uint32_t const warps = gridDim.x * blockDim.x / warp_lanes;
  std::uint32_t flags = 0;
  for (std::uint32_t start = (blockIdx.x * blockDim.x + threadIdx.x) / warp_lanes * span_rows;
       start < row_count; start += warps * span_rows) {
    run_walker<Term> walker{ids, measure.table, base, start};
    std::uint32_t const end = lesser(start + span_rows, row_count);
    constexpr bool sums_floats = has_fast_doubles && std::is_same_v<Term, float_term>;
    std::uint32_t const headed = sums_floats ? tiles_with_heads(ids.runs, start, end) : 0;
    for (std::uint32_t first = start; first < end; first += tile_size) {
      // Floats have a shorter way up to the next tile with a head or an outlier.
      if constexpr (sums_floats) {
        std::uint32_t const clear = lowest_bit(headed >> (first - start) / tile_size);
        first =
            walker.add_close_floats(measure, first, lesser(first + clear * tile_size, end), end);
        if (first == end) break;
      }

      // Read the heads of the tile.
      tile_rows rows{first + lane_index(), {}};
      std::uint32_t heads[tile_rows::items];
#pragma unroll
      for (int i = 0; i < tile_rows::items; ++i) {
        rows.taken[i] = rows.first_row + i * warp_lanes < row_count;
        heads[i] =
            first + i * warp_lanes < row_count ? __ldg(ids.runs.heads + first / warp_lanes + i) : 0;
      }
      if (measure.kind != measure_kind::count) prefetch_tile(measure.values, first, end);

      // Load the terms, and add 32 rows at a time, closing each run that ends.
      Term terms[tile_rows::items];
      load_terms<Value>(measure, rows, terms, flags);
      if constexpr (Term::floating)
        note_specials(measure, terms, [&](int i) { return ids[rows.row(i)]; });
#pragma unroll
      for (int i = 0; i < tile_rows::items; ++i) walker.add(terms[i], heads[i], flags);
      if constexpr (Term::floating) measure.outliers.note(first, flags);
    }
    walker.finish();
  }
  if (flags != 0) atomic_or(report, flags);
}

template <class Value, class Term>
void launch_runs(launcher const& on, id_ref const& ids, std::size_t rows,
                 measure_pass const& measure, std::uint64_t* report) {
  int base = 0;
  if (Term::floating) {  // As near the largest values as lets the smallest in too.
    constexpr int reach = run_walker<Term>::reach;
    int const slack = std::max(reach - (measure.typical.highest - measure.typical.lowest), 0);
    base = std::max(measure.typical.highest + slack / 2 - reach, 64 * measure.table.window.first);
  }
  auto* const kernel = runs_kernel<Value, Term>;
  unsigned const threads = on.threads(run_threads);
  on.launch(
      kernel,
      on.one_block_each(divide_up<std::size_t>(rows, threads / warp_lanes * span_rows), threads),
      ids, measure, static_cast<std::uint32_t>(rows), base, report);
}

}  // namespace

void add_to_runs(gpu_backend& on, group_pass const& pass, measure_pass const& measure,
                 std::uint64_t* report) {
  bool const product = measure.kind == measure_kind::product;
  auto* const launch =
      measure.floating()
          ? (product ? launch_runs<float_term, float_product> : launch_runs<float_term, float_term>)
          : (product ? launch_runs<fixed_term, fixed_product>
                     : launch_runs<fixed_term, fixed_term>);
  launch(on.device(), pass.ids, pass.rows, measure, report);
}

}  // namespace crossfoot::detail
