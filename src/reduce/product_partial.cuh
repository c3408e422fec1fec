// A thread's share of a dot product or of a column's moments, for `reduce_kernel`.
#pragma once

#include <crossfoot/accumulator/product.hpp>
#include <crossfoot/device/detail/sum_partial.cuh>

#include "reduce/double_digits.cuh"

namespace crossfoot::detail {

template <class Storage>
using family_t = decltype(widen(term_t<Storage>{}));

/// Fixed-point products add in registers.
template <class A, class B>
class dot_partial {
 public:
  static constexpr int threads = 512;
  static constexpr int items = sizeof(A) + sizeof(B) > 16 ? 2 : 4;
  static constexpr std::size_t shared_per_thread = 0;

  struct arguments {
    product_state<fixed_term>* total;
    valid_range<A> a;
    valid_range<B> b;
  };

  __device__ explicit dot_partial(arguments const& given) noexcept : given_{given} {}

  template <class Tile>
  __device__ __forceinline__ void add(Tile const& tile) noexcept {
    counts_.add_rows(tile.present);
    unsigned invalid = 0;
#pragma unroll
    for (auto const& [a, b] : tile.values) {
      fixed_product const product = widen(to_term(a, given_.a)) * widen(to_term(b, given_.b));
      invalid += product.kind != special::none ? 1 : 0;
      sum_ = sum_ + sign_extend<fixed_product::sum_limbs>(product.value);
    }
    counts_.add(special::undefined, invalid);
  }

  __device__ __forceinline__ void finish() noexcept {
    add_block_value(*given_.total, sum_);
    counts_.finish(given_.total->counts);
  }

 private:
  arguments given_;
  wide<fixed_product::sum_limbs> sum_{};
  row_counts counts_;
};

template <binary_float A, binary_float B>
class dot_partial<A, B> {
  using digits = float_digits<float_product>;

 public:
  static constexpr int threads = 256;
  static constexpr int items = 14;
  static constexpr std::size_t shared_per_thread = digits::count * sizeof(std::int64_t);

  struct arguments {
    product_state<float_term>* total;
    valid_range<A> a;
    valid_range<B> b;
  };

  __device__ explicit dot_partial(arguments const& given) noexcept : total_{*given.total} {
    digits::clear();
  }

  template <class Tile>
  __device__ __forceinline__ void add(Tile& tile) noexcept {
    counts_.add_rows(tile.present);
    std::uint32_t highest_a = 0, highest_b = 0;
#pragma unroll
    for (auto const& [a, b] : tile.values) {
      highest_a = greater(highest_a, exponent_word(a));
      highest_b = greater(highest_b, exponent_word(b));
    }
    if (highest_a >= special_word<A> || highest_b >= special_word<B>) {
#pragma unroll
      for (auto& pair : tile.values) {
        special const kind = kind_of(pair.a, pair.b);
        counts_.add(kind);
        if (kind != special::none) pair = {};
      }
    }
#pragma unroll
    for (auto const& [a, b] : tile.values)
      digits::add(widen(finite_term(a)) * widen(finite_term(b)));
    if (++tiles_ < digits::room / items) return;
    digits::flush(total_);
    tiles_ = 0;
  }

  __device__ __forceinline__ void finish() noexcept {
    digits::flush(total_);
    counts_.finish(total_.counts);
  }

 private:
  __device__ __noinline__ static special kind_of(A a, B b) noexcept {
    return (widen(to_term(a)) * widen(to_term(b))).kind;
  }

  product_state<float_term>& total_;
  row_counts counts_;
  int tiles_ = 0;
};

template <class Storage>
class moments_partial {
 public:
  static constexpr int threads = 512;
  static constexpr int items = 4;
  static constexpr std::size_t shared_per_thread = 0;

  struct arguments {
    moments_state<fixed_term>* total;
    valid_range<Storage> range;
  };

  __device__ explicit moments_partial(arguments const& given) noexcept
      : sum_{{&given.total->sum, given.range}}, given_{given} {}

  template <class Tile>
  __device__ __forceinline__ void add(Tile const& tile) noexcept {
    sum_.add(tile);
#pragma unroll
    for (Storage const value : tile.values) {
      fixed_term const term = widen(to_term(value, given_.range));
      squares_ = squares_ + resize<fixed_product::sum_limbs>((term * term).value);
    }
  }

  __device__ __forceinline__ void finish() noexcept {
    sum_.finish();
    add_block_value(given_.total->squares, squares_);
  }

 private:
  sum_partial<Storage, false> sum_;
  arguments given_;
  wide<fixed_product::sum_limbs> squares_{};
};

template <binary_float Float>
class moments_partial<Float> {
  using sums = float_digits<float_term>;
  using squares = float_digits<float_product, sums::count>;

 public:
  static constexpr int threads = 224;
  static constexpr int items = 28;
  static constexpr std::size_t shared_per_thread =
      (sums::count + squares::count) * sizeof(std::int64_t);

  struct arguments {
    moments_state<float_term>* total;
    valid_range<Float> range;
  };

  __device__ explicit moments_partial(arguments const& given) noexcept : total_{*given.total} {
    sums::clear();
    squares::clear();
  }

  template <class Tile>
  __device__ __forceinline__ void add(Tile& tile) noexcept {
    counts_.add_rows(tile.present);
    if (!has_fast_doubles || !add_if_close(tile.values)) add_each(tile.values);
    if (++tiles_ == squares::room / items) flush();
  }

  __device__ __forceinline__ void finish() noexcept {
    flush();
    counts_.finish(total_.sum.counts);
  }

 private:
  __device__ __forceinline__ void add_each(Float const (&given)[items]) noexcept {
    // Were the tile itself changed, nvcc would keep it in local memory.
    Float values[items];
    memcpy(values, given, sizeof values);
    set_specials_aside(values, counts_);
#pragma unroll
    for (Float const value : values) {
      sums::add(widen(finite_term(value)));
      float_term const size = widen(finite_term(without_sign(value)));
      squares::add({to_wide(static_cast<int128>(uint128{size.value[0]} * size.value[0])),
                    2 * size.position});
    }
  }

  /// Adds the values in registers first, if in each thread of the warp they lie within `reach`
  /// binades of the largest. Returns whether they do.
  __device__ __forceinline__ static bool add_if_close(Float const (&values)[items]) noexcept {
    using sum_digits = double_digits<2>;
    using square_digits = double_digits<4>;
    constexpr int precision = ieee<double>::fraction_bits + 1;
    constexpr int reach = sum_digits::bits - precision;
    static_assert(2 * (reach + precision) <= square_digits::bits &&
                  2 * items <= square_digits::room);

    exponent_range<Float> fields;
#pragma unroll
    for (Float const value : values) fields.add(value);
    // Every value lies below 2^top. For zeros alone, any `top` will do.
    bool const zeros = fields.lowest() > fields.highest();
    int const top = zeros ? 0 : fields.highest() - ieee<Float>::special_field / 2 + 1;
    int const square_unit = 2 * top - square_digits::bits;
    bool const close = fields.lowest() >= greater(fields.highest() - reach, 1) &&
                       fields.highest() < ieee<Float>::special_field &&
                       square_unit >= square_digits::least_unit &&
                       square_unit <= square_digits::most_unit;
    if (!__all_sync(all_lanes, close)) return false;

    // A rounded square has 53 bits, and so ends above the lowest digit. What its rounding drops is
    // a double too, and starts below the highest digit. A float's square drops nothing.
    sum_digits sum{top - sum_digits::bits};
    square_digits square_sum{square_unit};
#pragma unroll
    for (Float const value : values) {
      double const x = as_double(value), square = __dmul_rn(x, x);
      sum.add(x);
      square_sum.add<3, 1>(square);
      if (sizeof(Float) == 8) square_sum.add<2, 0>(__fma_rn(x, x, -square));
    }
#pragma unroll
    for (int i = 0; i < sum.count; ++i)
      sums::add({{static_cast<std::uint64_t>(sum[i])}, sum.unit(i) - ieee<double>::unit});
#pragma unroll
    for (int i = sizeof(Float) == 8 ? 0 : 1; i < square_sum.count; ++i)
      squares::add({to_wide(square_sum[i]), square_sum.unit(i) - 2 * ieee<double>::unit});
    return true;
  }

  __device__ __forceinline__ void flush() noexcept {
    sums::flush(total_.sum);
    squares::flush(total_.squares);
    tiles_ = 0;
  }

  moments_state<float_term>& total_;
  row_counts counts_;
  int tiles_ = 0;
};

}  // namespace crossfoot::detail
