// Adding to an accumulator from many threads at once.
#pragma once

#include <crossfoot/accumulator/moments.hpp>
#include <crossfoot/accumulator/product_sum.hpp>
#include <crossfoot/device/detail/atomic_word.cuh>
#include <crossfoot/device/detail/team.cuh>

namespace crossfoot {
namespace detail {

/// Rows whose sum is signed `value` times 2^(64 first).
template <int N>
struct joined_rows {
  int rows;
  int first;
  wide<N> value;
};

/// Lanes that come together for the same word of the same `sum` add up their terms. One of them
/// gets the result, and the others no rows.
template <class Term>
__device__ __forceinline__ auto join_rows(std::uint64_t const* sum, Term const& x) noexcept {
  int const first = Term::floating ? x.position / 64 : 0;
  unsigned const callers = __activemask();
  // An address is a multiple of 8 below 2^60, and there are fewer than 2^7 words.
  unsigned const peers =
      __match_any_sync(callers, reinterpret_cast<unsigned long long>(sum) << 4 | first);
  // One limb more holds a float's shift and the sum of 32 terms.
  auto const value = sign_extend<Term::limbs + 1>(x.value)
                     << (Term::floating ? x.position % 64 : 0);
  auto const total = scan_peers(value, callers, peers, add_wide{});
  bool const sends = static_cast<int>(thread_rank() % warp_lanes) == last_lane(peers);
  return joined_rows<Term::limbs + 1>{sends ? __popc(peers) : 0, first, total};
}

/// Unless `Counted`, adds only the value.
template <bool Counted = true, int Words, class Term>
__device__ __forceinline__ void atomic_add_row(exact_sum<Words>& to, Term const& x) noexcept {
  constexpr atomic_add_word add;
  if (Counted && x.kind != special::none)
    add(to.counts + static_cast<int>(x.kind), std::uint64_t{1});
  auto const [rows, first, sum] = join_rows(to.words, x);
  if (rows == 0) return;
  if (Counted) add(to.counts, static_cast<std::uint64_t>(rows));
  std::uint64_t* const word = to.words + first;
  if (fits_signed<1>(sum)) return add_digits(word, 1, Words - first, resize<1>(sum).limb, add);
  add_digits(word, 1, Words - first, sum.limb, add);
}

template <int Words>
__device__ void atomic_merge(exact_sum<Words>& to, exact_sum<Words> const& from) noexcept {
  constexpr atomic_add_word add;
  bool const too_many = add(to.counts, from.counts[0]) + from.counts[0] < from.counts[0];
  for (int i = 1; i < 4; ++i) add(to.counts + i, from.counts[i]);
  if (too_many) atomic_or(to.counts + 1, top_bit<std::uint64_t>);
  for (int i = 0; i < Words; ++i) to.add_at(from.words[i], 64 * i, add);
}

}  // namespace detail

// These do `*total += value` from any threads, where `*total` is in shared or global memory.
//
// A thread that overflows a digit carries it, so any number of additions is right with no upkeep.
// The digits agree only once all have finished: read `*total` after a barrier or the kernel's end.

template <class T, detail::exact_as<T> Value>
__device__ __forceinline__ void atomic_add(accumulator<T>* total, Value value) noexcept {
  detail::atomic_add_row(detail::access::state(*total), detail::term_of(detail::exactly<T>(value)));
}

template <class T>
__device__ void atomic_add(accumulator<T>* total, accumulator<T> const& value) noexcept {
  detail::atomic_merge(detail::access::state(*total), detail::access::state(value));
}

template <class T, detail::exact_as<T> Value>
__device__ __forceinline__ void atomic_add(moments<T>* total, Value value) noexcept {
  auto& [sum, squares] = detail::access::state(*total);
  auto const x = detail::widen(detail::term_of(detail::exactly<T>(value)));
  detail::atomic_add_row(sum, x);
  detail::atomic_add_row<false>(squares, x * x);
}

template <class T>
__device__ void atomic_add(moments<T>* total, moments<T> const& value) noexcept {
  auto& [sum, squares] = detail::access::state(*total);
  detail::atomic_merge(sum, detail::access::state(value).sum);
  detail::atomic_merge(squares, detail::access::state(value).squares);
}

/// Adds the exact product of `a` and `b`.
template <class A, class B, detail::exact_as<A> X, detail::exact_as<B> Y>
__device__ __forceinline__ void atomic_add(product_sum<A, B>* total, X a, Y b) noexcept {
  detail::atomic_add_row(detail::access::state(*total), detail::product_of<A, B>(a, b));
}

template <class A, class B>
__device__ void atomic_add(product_sum<A, B>* total, product_sum<A, B> const& value) noexcept {
  detail::atomic_merge(detail::access::state(*total), detail::access::state(value));
}

}  // namespace crossfoot
