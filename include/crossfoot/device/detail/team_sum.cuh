// Exact sums of one value or accumulator from each thread of a `warp_team` or `block_team`.
#pragma once

#include <crossfoot/accumulator/moments.hpp>
#include <crossfoot/accumulator/product_sum.hpp>
#include <crossfoot/device/detail/team.cuh>

namespace crossfoot::detail {

/// Whose values a thread gets the sum of.
enum class reach : std::uint8_t { all, inclusive, exclusive };

template <class Team, int N>
__device__ __forceinline__ wide<N> sum_wide(Team team, reach whose, wide<N> const& x) noexcept {
  auto const [inclusive, total] = team.scan(x, add_wide{});
  if (whose == reach::all) return total;
  return whose == reach::inclusive ? inclusive : inclusive - x;
}

template <class Team>
__device__ __forceinline__ std::uint64_t joined_bits(Team team, std::uint64_t bits) noexcept {
  return team.scan(wide<1>{bits}, join_bits{}).total[0];
}

/// Sums each count and each word that any thread uses, one after another. `sum` starts empty.
template <class Team, int Words>
__device__ __noinline__ void sum_states(Team team, reach whose, exact_sum<Words> const& mine,
                                        exact_sum<Words>& sum) noexcept {
  // The counts are numbered after the words.
  auto const field = [&](int i) {
    return i < Words ? sign_extend<2>(wide<1>{mine.words[i]}) : wide<2>{mine.counts[i - Words], 0};
  };
  bool too_many = false;
  for (int first = 0; first < Words + 4; first += 64) {
    std::uint64_t used = 0;
    for (int i = first; i < lesser(first + 64, Words + 4); ++i)
      used |= std::uint64_t{field(i)[0] != 0} << (i - first);
    for (used = joined_bits(team, used); used != 0; used &= used - 1) {
      int const i = first + trailing_zeros(used);
      wide<2> const part = sum_wide(team, whose, field(i));
      if (i < Words) {
        sum.add_wide_at(part, 64 * i);
      } else {
        sum.counts[i - Words] = part[0];
        too_many |= part[1] != 0;
      }
    }
  }
  if (too_many) sum.give_up();
}

template <class Team, class Term>
__device__ void sum_states(Team team, reach whose, moments_state<Term> const& mine,
                           moments_state<Term>& sum) noexcept {
  sum_states(team, whose, mine.sum, sum.sum);
  sum_states(team, whose, mine.squares, sum.squares);
}

/// An `accumulator`, `moments` or a `product_sum`.
template <class Team, class Sum>
requires(!summable<Sum>) __device__ __forceinline__ Sum
    team_sum(Team team, reach whose, Sum const& own)
noexcept {
  Sum result;
  sum_states(team, whose, access::state(own), access::state(result));
  return result;
}

/// Fixed-point values and integers. A limb below the sum counts the invalid ones.
template <class Team, summable T>
__device__ __forceinline__ auto team_sum(Team team, reach whose, T value) noexcept {
  using total = typename element<T>::total;
  auto const term = term_of(value);
  constexpr int limbs = decltype(term)::limbs + 1;
  wide<limbs + 1> packed = sign_extend<limbs + 1>(term.value) << 64;
  packed[0] = term.kind != special::none ? 1 : 0;
  packed = sum_wide(team, whose, packed);
  if (packed[0] != 0) return total::invalid();
  return from_outcome<total>(narrow(resize<limbs>(packed >> 64), format_of<total>().limit()));
}

template <class Team, binary_float Float>
__device__ __noinline__ Float full_range_sum(Team team, reach whose, Float value) noexcept {
  accumulator<Float> own;
  return team_sum(team, whose, own += value).total();
}

/// Finite floats that start within three neighbouring words add in registers: 192 positions, 53
/// bits, 10 more for 1,024 threads and a sign make 256.
template <class Team, summable Float>
requires binary_float<Float> __device__ __forceinline__ Float team_sum(Team team, reach whose,
                                                                       Float value)
noexcept {
  auto const term = term_of(value);
  bool const zero = is_zero(term.value);
  std::uint64_t const word = zero ? 0 : std::uint64_t{1} << term.position / 64;
  std::uint64_t const used = joined_bits(team, term.kind == special::none ? word : ~word);
  int const first = greater(trailing_zeros(used), 0);
  if (used >> first >= 8) return full_range_sum(team, whose, value);
  wide<4> const sum =
      sum_wide(team, whose, sign_extend<4>(term.value) << (zero ? 0 : term.position - 64 * first));
  return round_to_float<Float>(truncated<4>{magnitude(sum)}, 64 * first + ieee<Float>::unit,
                               is_negative(sum));
}

}  // namespace crossfoot::detail
