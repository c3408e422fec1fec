// A thread's share of a dot product or of a column's moments, for `reduce_kernel`.
#pragma once

#include <crossfoot/accumulator/product.hpp>
#include <crossfoot/device/digit_runs.cuh>
#include <crossfoot/device/sum_partial.cuh>

namespace crossfoot::detail {

/// A block's exact sum of terms of one kind. The whole block calls the constructor and `finish`,
/// which adds it to `total`. Fixed-point terms add in registers.
template <class Term>
class block_sum {
 public:
  template <int Items>
  __device__ __forceinline__ void add(Term const (&terms)[Items]) noexcept {
#pragma unroll
    for (Term const& term : terms) sum_ = sum_ + sign_extend<Term::sum_limbs>(term.value);
  }

  __device__ __forceinline__ void finish(exact_sum<Term::sum_limbs>& total) noexcept {
    add_block_value(total, sum_);
  }

 private:
  wide<Term::sum_limbs> sum_{};
};

/// Products of doubles span too many digits for each thread to have its own, so each lane number
/// has a column of them in shared memory, in its own bank, to which all warps add atomically.
template <class Term>
requires(Term::floating) class block_sum<Term> {
 public:
  __device__ __forceinline__ block_sum() noexcept {
    for (unsigned cell = threadIdx.x; cell < digit_count * warp_lanes; cell += blockDim.x)
      cells()[cell] = 0;
    __syncthreads();
  }

  template <int Items>
  __device__ __forceinline__ void add(Term const (&terms)[Items]) noexcept {
    constexpr int count = digits_touched<std::uint32_t, Term>;
    digit_run<std::uint32_t, count> runs[Items];
    std::uint32_t places[Items];
    bool chosen[Items];
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      runs[i] = cut_term<std::uint32_t, count>(terms[i]);
      places[i] = lane_index();
      chosen[i] = true;
    }
    add_runs(cells(), warp_lanes, digit_count, places, runs, chosen, [](int, int) {});
  }

  __device__ __forceinline__ void finish(exact_sum<Term::sum_limbs>& total) noexcept {
    __syncthreads();
    for (unsigned digit = threadIdx.x; digit < digit_count; digit += blockDim.x) {
      std::int64_t sum = 0;
      for (unsigned i = 0; i < warp_lanes; ++i) {
        sum += static_cast<std::int32_t>(cells()[digit * warp_lanes + (digit + i) % warp_lanes]);
      }
      total.add_at(static_cast<std::uint64_t>(sum), 32 * digit, atomic_add_word{});
    }
  }

 private:
  static constexpr int digit_count = 2 * Term::sum_limbs;

  __device__ __forceinline__ static std::uint32_t* cells() noexcept {
    __shared__ std::uint32_t columns[digit_count * warp_lanes];
    return columns;
  }
};

/// A thread's counts of rows and of special values.
class row_counts {
 public:
  template <class Term, int Items>
  __device__ __forceinline__ void add(unsigned present, Term const (&terms)[Items]) noexcept {
    rows_ += __popc(present);
    bool all_finite = true;
#pragma unroll
    for (Term const& term : terms) all_finite &= term.kind == special::none;
    if (all_finite) return;
#pragma unroll
    for (Term const& term : terms) {
#pragma unroll
      for (int i = 0; i < 3; ++i) specials_[i] += static_cast<int>(term.kind) == i + 1 ? 1 : 0;
    }
  }

  __device__ __forceinline__ void finish(std::uint64_t (&counts)[4]) const noexcept {
    add_block_count(counts[0], rows_);
#pragma unroll
    for (int i = 0; i < 3; ++i) atomic_add_word{}(&counts[i + 1], specials_[i]);
  }

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t specials_[3] = {};
};

template <class Storage>
using family_t = decltype(widen(term_t<Storage>{}));

template <class A, class B>
class dot_partial {
  using product = product_t<family_t<A>>;

 public:
  static constexpr int threads = 512;
  static constexpr int items = sizeof(A) + sizeof(B) > 16 ? 2 : 4;
  static constexpr std::size_t shared_per_thread = 0;

  struct arguments {
    product_state<family_t<A>>* total;
    valid_range<A> a;
    valid_range<B> b;
  };

  __device__ explicit dot_partial(arguments const& given) noexcept : given_{given} {}

  template <class Tile>
  __device__ __forceinline__ void add(Tile const& tile) noexcept {
    product terms[items];
#pragma unroll
    for (int i = 0; i < items; ++i) {
      terms[i] =
          widen(to_term(tile.values[i].a, given_.a)) * widen(to_term(tile.values[i].b, given_.b));
    }
    counts_.add(tile.present, terms);
    sum_.add(terms);
  }

  __device__ __forceinline__ void finish() noexcept {
    sum_.finish(*given_.total);
    counts_.finish(given_.total->counts);
  }

 private:
  arguments given_;
  block_sum<product> sum_;
  row_counts counts_;
};

template <class Storage>
class moments_partial {
  using term = family_t<Storage>;

 public:
  static constexpr int threads = 512;
  static constexpr int items = 4;
  static constexpr std::size_t shared_per_thread = 0;

  struct arguments {
    moments_state<term>* total;
    valid_range<Storage> range;
  };

  __device__ explicit moments_partial(arguments const& given) noexcept : given_{given} {}

  template <class Tile>
  __device__ __forceinline__ void add(Tile const& tile) noexcept {
    term terms[items];
    product_t<term> squares[items];
#pragma unroll
    for (int i = 0; i < items; ++i) {
      terms[i] = widen(to_term(tile.values[i], given_.range));
      term const finite{terms[i].value, terms[i].position};
      squares[i] = finite * finite;
    }
    counts_.add(tile.present, terms);
    sum_.add(terms);
    squares_.add(squares);
  }

  __device__ __forceinline__ void finish() noexcept {
    sum_.finish(given_.total->sum);
    squares_.finish(given_.total->squares);
    counts_.finish(given_.total->sum.counts);
  }

 private:
  arguments given_;
  block_sum<term> sum_;
  block_sum<product_t<term>> squares_;
  row_counts counts_;
};

}  // namespace crossfoot::detail
