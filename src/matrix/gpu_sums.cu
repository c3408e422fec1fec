// Sums of lines on a GPU. A thread adds its rows in registers: all of them for fixed-point values,
// and for floats those in a window of exponents. The few others cost only their own time.
#include "matrix/lane_rows.cuh"

namespace crossfoot::detail {
namespace {

__device__ line_tally team_tally(line_tally seen, unsigned lanes) {
  if (lanes == 1 || !__any_sync(all_lanes, seen.met != 0 || seen.absent != 0)) return seen;
  for (unsigned distance = lanes / 2; distance != 0; distance /= 2) {
    seen.met |= __shfl_xor_sync(all_lanes, static_cast<unsigned>(seen.met), distance);
    seen.absent += __shfl_xor_sync(all_lanes, seen.absent, distance);
  }
  return seen;
}

/// A thread's sum of the floats outside its window. It lies in local memory, which a thread with no
/// such floats never touches.
using spill_digits = std::uint64_t[line_sums::words];

/// Adds signed `value` times 2^position, after clearing the digits if they are `fresh`.
__device__ __noinline__ void add_to_spill(spill_digits& digits, bool fresh, wide<2> value,
                                          int position) {
#pragma unroll 1
  for (int i = 0; fresh && i < line_sums::words; ++i) digits[i] = 0;
  wide<3> const extended = sign_extend<3>(value);
#pragma unroll 1
  for (int i = 0; i < 3; ++i) {
    add_shifted(digits, 1, line_sums::words, signed_digit(extended, i), position + 64 * i,
                plain_add{});
  }
}

/// Merges the digits of each team, and delivers them from the lanes that `write`.
__device__ __noinline__ void put_spills(line_sums const& pass, line_task task, spill_digits& digits,
                                        line_tally seen, bool write) {
  for (unsigned distance = pass.tasks.lanes() / 2; distance != 0; distance /= 2) {
    int128 carry = 0;
#pragma unroll 1
    for (std::uint64_t& digit : digits) {
      auto const own = static_cast<std::int64_t>(digit);
      carry += int128{own} + __shfl_xor_sync(all_lanes, own, distance);
      digit = static_cast<std::uint64_t>(carry);
      carry = (carry - static_cast<std::int64_t>(digit)) >> 64;
    }
  }
  if (write) pass.put(task, digits, seen);
}

/// A sum of the floats whose exponent fields lie in [lowest, lowest + span).
template <class Float>
struct exponent_window {
  using traits = ieee<Float>;
  static constexpr bool narrow = sizeof(Float) == 4;
  /// 2^11 doubles of 53 + 63 bits fit a signed 128. A float is shifted by a signed 32-bit factor.
  static constexpr unsigned span = narrow ? 31 : 64;
  /// The binades that the window reaches above the largest value it has seen.
  static constexpr int headroom = narrow ? 4 : 10;
  using part = std::conditional_t<narrow, std::int64_t, int128>;
  static_assert(task_list::max_rows <= 2048);

  int128 total = 0;
  int lowest = 1;

  __device__ static int field_of(Float x) {
    return static_cast<int>(to_bits(x) >> traits::fraction_bits) & traits::special_field;
  }

  /// Subnormal and special values always stay outside.
  __device__ void move_to(int field) {
    lowest = lesser(greater<int>(field + headroom + 1, span + 1), traits::special_field) - span;
  }

  [[nodiscard]] __device__ int position() const {
    return lowest - 1 + traits::unit - ieee<double>::unit;
  }

  /// Returns false, and adds nothing, if `x` is not zero and lies outside.
  __device__ bool add(part& sum, Float x) const {
    // `below` counts the binades from the top of the window down; those above it wrap around to
    // `span` or more. A GPU's shifts give zero from there on, which saves a branch.
    constexpr int field_shift = traits::fraction_bits % 32 + 1;
    auto const bits = to_bits(x);
    auto const high = static_cast<std::uint32_t>(bits >> (narrow ? 0 : 32));
    std::uint32_t const below = (((lowest + span) << field_shift) - 1 - 2 * high) >> field_shift;
    auto const size = (bits & (traits::hidden_bit - 1)) | traits::hidden_bit;
    if constexpr (narrow) {
      auto const factor = static_cast<std::int32_t>(__funnelshift_rc(1U << (span - 1), 0, below));
      auto const digits = static_cast<std::int32_t>(size);
      sum += std::int64_t{static_cast<std::int32_t>(high) < 0 ? -digits : digits} * factor;
    } else {
      // A negative value adds its complement, and a carry.
      wide<2> total = to_wide(sum);
      asm("{\n\t"
          ".reg .b64 low, high, unused;\n\t"
          "shl.b64 low, %2, %3;\n\t"
          "shr.u64 high, %2, %4;\n\t"
          "xor.b64 low, low, %5;\n\t"
          "xor.b64 high, high, %5;\n\t"
          "add.cc.u64 unused, %5, %5;\n\t"
          "addc.cc.u64 %0, %0, low;\n\t"
          "addc.u64 %1, %1, high;\n\t"
          "}"
          : "+&l"(total.limb[0]), "+l"(total.limb[1])
          : "l"(size), "r"(span - 1 - below), "r"(below + 1), "l"(sign_fill(bits)));
      sum = to_int128(total);
    }
    return (below < span) | ((2 * high | (narrow ? 0 : static_cast<std::uint32_t>(bits))) == 0);
  }
};

/// One task of floats. The whole warp calls this.
template <class Float, int Batch>
__device__ void sum_floats(line_sums const& pass, line_task const& task, unsigned lane,
                           bool write) {
  using window_type = exponent_window<Float>;
  static_assert(Batch <= 16);
  lane_rows<Float> rows{pass.values, pass.tasks, task, lane};
  window_type window;
  line_tally seen;
  spill_digits spill;
  bool spilled = false;
  auto const add_outside = [&](wide<2> const& value, int position) {
    add_to_spill(spill, !spilled, value, position);
    spilled = true;
  };

  int agreed = 0;
  do {
    Float batch[Batch];
    rows.load(batch, seen.absent);

    // The first rows of the team set a window for all its lanes. With only zeros, it lies around 1.
    if (agreed == 0) {
      int highest = 0;
#pragma unroll
      for (int i = 0; i < lesser(Batch, 8); ++i)  // The special field wraps around to zero.
        highest = greater(highest, (window.field_of(batch[i]) + 1) & ieee<Float>::special_field);
      highest = warp_greatest(highest, pass.tasks.lanes());
      window.move_to(highest > 1 ? highest - 1 : ieee<Float>::special_field / 2 + 8);
      agreed = window.lowest;
    }

    // Add the batch, and note the rows that the window misses.
    typename window_type::part sum = 0;
    unsigned missed = 0;
#pragma unroll
    for (int i = 0; i < Batch; ++i) missed |= window.add(sum, batch[i]) ? 0 : 1U << i;
    window.total += sum;

    // Take those one by one. An empty window follows them at once, and another if most miss.
    for (int outside = 0; missed != 0; missed &= missed - 1) {
      Float const x = rows[__ffs(missed) - 1];
      float_term const term = widen(to_term(x));
      if (term.kind != special::none) {
        bool const skipped = pass.skip_nan && term.kind == special::undefined;
        seen.absent += skipped ? 1 : 0;
        seen.met |= skipped ? 0 : only(term.kind);
        continue;
      }
      if (++outside == Batch / 2 + 1) {
        add_outside(to_wide(window.total), window.position());
        window.total = 0;
      }
      if (window.total == 0) window.move_to(window.field_of(x));
      sum = 0;
      if (!window.add(sum, x)) add_outside(sign_extend<2>(term.value), term.position);
      window.total += sum;
    }
  } while (rows.advance(Batch));

  // Totals in one window add as integers. Otherwise the warp goes through its full digits.
  unsigned const lanes = pass.tasks.lanes();
  seen = team_tally(seen, lanes);
  if (__any_sync(all_lanes, spilled || (lanes > 1 && window.lowest != agreed))) {
    add_outside(to_wide(window.total), window.position());
    return put_spills(pass, task, spill, seen, write);
  }
  wide<2> const total = team_total(to_wide(window.total), lanes);
  if (write) pass.put<true>(task, sign_extend<3>(total), window.position(), seen);
}

/// One task of fixed-point values or integers. The whole warp calls this.
template <class Storage, int Batch>
__device__ void sum_exact(line_sums const& pass, line_task const& task, unsigned lane, bool write) {
  valid_range<Storage> const range{static_cast<unsigned_t<Storage>>(pass.values.cells.range.bias),
                                   static_cast<unsigned_t<Storage>>(pass.values.cells.range.span)};
  constexpr int limbs = sizeof(Storage) / 8 + 1;
  lane_rows<Storage> rows{pass.values, pass.tasks, task, lane};
  wide<limbs> total{};
  line_tally seen;
  bool valid = true;
  do {
    Storage batch[Batch];
    rows.load(batch, seen.absent);
#pragma unroll
    for (Storage const x : batch) {
      total = total + sign_extend<limbs>(to_wide(x));
      valid &= range.holds(x);
    }
  } while (rows.advance(Batch));
  seen.met = valid ? 0 : only(special::undefined);
  seen = team_tally(seen, pass.tasks.lanes());
  total = team_total(total, pass.tasks.lanes());
  if (write) pass.put<false>(task, sign_extend<3>(total), 0, seen);
}

/// A thread has `Batch` loads in flight. The table
/// may be read once the kernel has finished.
template <class Storage, int Batch>
__global__ void __launch_bounds__(line_threads, sizeof(Storage) * Batch > 64 ? 3 : 4)
    sum_lines_kernel(__grid_constant__ line_sums const pass) {
  for_each_task(pass.tasks, [&](line_task const& task, unsigned lane, bool write) {
    if constexpr (binary_float<Storage>) {
      sum_floats<Storage, Batch>(pass, task, lane, write);
    } else {
      sum_exact<Storage, Batch>(pass, task, lane, write);
    }
  });
}

}  // namespace

void sum_lines(gpu_backend& on, line_sums const& pass, type of) {
  auto const kernel = with_storage(of, [&]<class Storage>(Storage) {
    if constexpr (binary_float<Storage>) {
      // A long batch of mostly zeros would take more time than the loads (`row_sums_double_thin`).
      bool const is_short = pass.tasks.chunk_rows <= 8 * pass.tasks.lanes();
      return is_short ? sum_lines_kernel<Storage, 4> : sum_lines_kernel<Storage, 16>;
    } else {
      return sum_lines_kernel < Storage, sizeof(Storage) == 16 ? 8 : 16 > ;
    }
  });
  launch_tasks(on, kernel, pass);
}

}  // namespace crossfoot::detail
