// Sums of products of floats along lines on a GPU. A fused multiply-add gives a product exactly, as
// two doubles, and additions that round cut those into integers. Products outside a window of
// exponents go straight to the table, and cost only their own time.
#include "matrix/jobs.hpp"
#include "matrix/lane_rows.cuh"
#include "reduce/double_digits.cuh"

namespace crossfoot::detail {
namespace {

/// A sum of the products that round to a size in [2^(top - span), 2^top). Such a product has at
/// most 106 bits, so it is a whole number of the lowest digit's units. A row adds at most 2^46
/// units to a digit, and a task has 2^11 rows.
class product_window {
 public:
  using digits = double_digits<4>;
  static constexpr int span = digits::bits - 106;
  /// The binades that the window reaches above the largest product that it has seen.
  static constexpr int headroom = 12;

  __device__ static int field_of(double x) { return __double2hiint(x) >> 20 & 2047; }

  [[nodiscard]] __device__ int top_field() const { return unit_ + digits::bits + bias; }

  /// The window is empty.
  __device__ void move_to(int field) {
    unit_ = lesser(greater(field + headroom - bias - digits::bits, +digits::least_unit),
                   +digits::most_unit);
  }

  /// Returns a bit for each product that lies outside, and was not added.
  template <class A, class B, int Batch>
  __device__ __forceinline__ unsigned add(A const (&left)[Batch], B const (&right)[Batch]) {
    static_assert(2 * Batch <= digits::room);
    digits sum{unit_};
    unsigned missed = 0;
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      double const a = as_double(left[i]), b = as_double(right[i]), product = __dmul_rn(a, b);
      if (static_cast<unsigned>(field_of(product) - (top_field() - span)) < span) {
        sum.add<3, 1>(product);
        sum.add<2, 0>(__fma_rn(a, b, -product));
      } else if ((product != 0) | ((a != 0) & (b != 0))) {
        missed |= 1U << i;
      }
    }
#pragma unroll
    for (int i = 0; i < digits::count; ++i) counts_[i] += sum[i];
    return missed;
  }

  /// Empties the window. The teams of the whole warp first add up their `lanes` windows, which must
  /// then lie in one place.
  __device__ __forceinline__ void deliver(shared_sums const& table, std::size_t slot,
                                          unsigned lanes, bool write) {
    wide<4> total{};
#pragma unroll
    for (int i = digits::count - 1; i >= 0; --i) {
      total = (total << digits::digit_bits) + sign_extend<4>(to_wide(counts_[i]));
      counts_[i] = 0;
    }
    total = team_total(total, lanes);
    if (write) add_total(table, slot, total, unit_);
  }

 private:
  static constexpr int bias = 1023;

  __device__ __noinline__ static void add_total(shared_sums const& table, std::size_t slot,
                                                wide<4> total, int unit) {
    table.add(slot, total, unit - 2 * ieee<double>::unit);
  }

  std::int64_t counts_[digits::count] = {};
  int unit_ = 0;
};

__device__ __noinline__ void add_outside(line_terms const& pass, std::size_t slot, std::size_t cell,
                                         std::size_t other) {
  if (pass.a.is_missing(cell, pass.skip_nan) || pass.b.is_missing(other, pass.skip_nan)) return;
  float_product const term = pass.a.cells.term<true>(cell) * pass.b.cells.term<true>(other);
  pass.table.meet(slot, only(term.kind));
  if (term.kind == special::none) pass.table.add(slot, term.value, term.position);
}

/// One task. The whole warp calls this.
template <class A, class B, int Batch>
__device__ void multiply_task(line_terms const& pass, line_task const& task, unsigned lane,
                              bool write) {
  lane_rows<A> left{pass.a, pass.tasks, task, lane};
  lane_rows<B> right{pass.b, pass.tasks, task, lane};
  unsigned const lanes = pass.tasks.lanes();
  product_window window;
  int agreed = 0;
  do {
    A a[Batch];
    B b[Batch];
    unsigned nulls = 0;
    left.load(a, nulls);
    right.load(b, nulls);
    auto const highest_field = [&] {
      int highest = 0;
#pragma unroll
      for (int i = 0; i < Batch; ++i) {  // The special field wraps around to zero.
        highest = greater(
            highest, (window.field_of(__dmul_rn(as_double(a[i]), as_double(b[i]))) + 1) & 2047);
      }
      return highest;
    };

    // The first rows of the team set a window for all its lanes. With only zeros, it lies around 1.
    if (agreed == 0) {
      int const highest = warp_greatest(highest_field(), lanes);
      window.move_to(highest > 1 ? highest : 1023 + window.span / 4);
      agreed = window.top_field();
    }

    unsigned missed = window.add(a, b);
    if (missed == 0) continue;

    // A window that misses most rows follows them.
    if (__popc(missed) > Batch / 2) {
      window.deliver(pass.table, task.target, 1, true);
      window.move_to(highest_field());
    }
    for (; missed != 0; missed &= missed - 1)
      add_outside(pass, task.target, left.cell(__ffs(missed) - 1), right.cell(__ffs(missed) - 1));
  } while (right.advance(Batch), left.advance(Batch));

  bool const apart = __any_sync(all_lanes, window.top_field() != agreed);
  window.deliver(pass.table, task.target, apart ? 1 : lanes, apart || write);
}

/// `pass` has both factors. The table may be read once the kernel has finished.
template <class A, class B>
__global__ void __launch_bounds__(line_threads, 3)
    multiply_lines_kernel(__grid_constant__ line_terms const pass) {
  for_each_task(pass.tasks, [&](line_task const& task, unsigned lane, bool write) {
    multiply_task<A, B, 8>(pass, task, lane, write);
  });
}

}  // namespace

void multiply_float_lines(gpu_backend& on, line_terms const& given) {
  line_terms pass = given;
  if (pass.kind == line_term::square) pass.b = pass.a;
  if (pass.a.cells.width < pass.b.cells.width) std::swap(pass.a, pass.b);
  auto const kernel = pass.b.cells.width == 8   ? multiply_lines_kernel<double, double>
                      : pass.a.cells.width == 8 ? multiply_lines_kernel<double, float>
                                                : multiply_lines_kernel<float, float>;
  launch_tasks(on, kernel, pass);
}

}  // namespace crossfoot::detail
