// Sums of products of floats along lines on a GPU. A fused multiply-add gives a product exactly, as
// two doubles, and additions that round cut those into integers. Products outside a window of
// exponents go straight to the table, and cost only their own time.
#include "matrix/jobs.hpp"
#include "matrix/lane_rows.cuh"

namespace crossfoot::detail {
namespace {

/// Exact whatever the compiler's flags say about subnormals.
__device__ double to_double(float x) {
  double wider;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wider) : "f"(x));
  return wider;
}

__device__ double to_double(double x) { return x; }

/// A sum of the products that round to a size in [2^(top - span), 2^top).
///
/// Bin k counts in units of 2^(top - 51 (k + 1)), which is the last place of its offset. Adding the
/// offset to a value rounds it to that unit, and leaves the count in the low bits of the sum. What
/// the rounding left goes to the next bin. A rounded product ends within bin 2 and the whole one
/// within bin 3, because it has 106 bits and 98 + 106 = 4 × 51.
///
/// A row adds at most 2^51 to a bin, so the 2^11 rows of a task fit in 63 bits.
class product_window {
 public:
  static constexpr int bins = 4, bin_bits = 51, span = 98;
  /// The binades that the window reaches above the largest product that it has seen.
  static constexpr int headroom = 16;
  static_assert(task_list::max_rows <= 2048);

  __device__ static int field_of(double x) { return __double2hiint(x) >> 20 & 2047; }

  [[nodiscard]] __device__ int top_field() const { return top_field_; }

  /// The window is empty. All offsets stay normal and finite.
  __device__ void move_to(int field) {
    top_field_ = lesser(greater(field + headroom, (bins - 1) * bin_bits), 2044);
  }

  /// Returns false, and adds zero, if the product lies outside.
  __device__ bool add(double a, double b) {
    double const product = __dmul_rn(a, b);
    bool const inside = static_cast<unsigned>(field_of(product) - (top_field_ - span)) < span;
    double const high = inside ? product : 0, low = inside ? __fma_rn(a, b, -product) : 0;
    take(2, take(1, take(0, high)));
    take(3, take(2, take(1, low)));
    ++rows_;
    return inside | ((product == 0) & ((a == 0) | (b == 0)));
  }

  /// Empties the window. The teams of the whole warp first add up their `lanes` windows, which must
  /// then lie in one place.
  __device__ __forceinline__ void deliver(shared_sums const& table, std::size_t slot,
                                          unsigned lanes, bool write) {
    wide<4> total{};
#pragma unroll
    for (int k = 0; k < bins; ++k) {
      std::uint64_t const offsets = to_bits(offset(k)) * rows_ * (k == 0 || k == bins - 1 ? 1 : 2);
      total = (total << bin_bits) + sign_extend<4>(wide<1>{counts_[k] - offsets});
      counts_[k] = 0;
    }
    rows_ = 0;
    total = team_total(total, lanes);
    if (write) add_total(table, slot, total, top_field_ - 1023 - bins * bin_bits);
  }

 private:
  __device__ __noinline__ static void add_total(shared_sums const& table, std::size_t slot,
                                                wide<4> total, int exponent) {
    table.add(slot, total, exponent - 2 * ieee<double>::unit);
  }

  /// 1.5 × 2^(top + 1 - 51 k)
  [[nodiscard]] __device__ double offset(int k) const {
    return __hiloint2double((top_field_ + 1 - bin_bits * k) << 20 | 1 << 19, 0);
  }

  /// Returns what is left of `x`. The offsets are taken out of the counts on delivery.
  __device__ double take(int k, double x) {
    double const sum = __dadd_rn(x, offset(k));
    counts_[k] += to_bits(sum);
    return __dsub_rn(x, __dsub_rn(sum, offset(k)));
  }

  std::uint64_t counts_[bins] = {};
  unsigned rows_ = 0;
  int top_field_ = 0;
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
            highest, (window.field_of(__dmul_rn(to_double(a[i]), to_double(b[i]))) + 1) & 2047);
      }
      return highest;
    };

    // The first rows of the team set a window for all its lanes. With only zeros, it lies around 1.
    if (agreed == 0) {
      int highest = highest_field();
      for (unsigned distance = lanes / 2; distance != 0; distance /= 2)
        highest = greater(highest, __shfl_xor_sync(all_lanes, highest, distance));
      window.move_to(highest > 1 ? highest : 1023 + window.span / 4);
      agreed = window.top_field();
    }

    unsigned missed = 0;
#pragma unroll
    for (int i = 0; i < Batch; ++i)
      missed |= window.add(to_double(a[i]), to_double(b[i])) ? 0 : 1U << i;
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
