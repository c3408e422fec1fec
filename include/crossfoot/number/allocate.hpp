// Splitting an amount by weights, so that the parts add up to it exactly.
#pragma once

#include <crossfoot/number/fixed.hpp>

namespace crossfoot {
namespace detail {

/// A weight's exact share of an amount, cut to whole units.
struct share {
  wide<2> units;
  /// The remainder, then the complement of the index: the highest claims get the units left over.
  wide<4> claim;
};

/// `weight` is part of `total`, which is not zero.
CROSSFOOT_HOST_DEVICE constexpr share share_of(wide<2> const& amount, int128 weight,
                                               wide<3> const& total, std::uint64_t index) noexcept {
  wide<4> product = amount * to_wide(weight);
  wide<3> const rest = divide_in_place(product, total);
  return {resize<2>(product), {~index, rest[0], rest[1], rest[2]}};
}

/// The `wanted`-th highest of the distinct values `claim(0)` to `claim(count - 1)`, counted from 1.
///
/// This is quickselect without an array: each pass counts the claims that reach the pivot, and
/// picks a pivot for either side by a hash of the index. It takes about 2 ln(count) passes.
template <class Claim>
CROSSFOOT_HOST_DEVICE constexpr wide<4> nth_highest(std::size_t count, std::size_t wanted,
                                                    Claim claim) noexcept {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  wide<4> bounds[2] = {{}, {ones, ones, ones, ones}};  // The answer lies strictly between.
  for (wide<4> pivot = claim(count / 2);;) {
    wide<4> next[2] = {};
    std::uint64_t best[2] = {};
    std::size_t reaching = 0;
    for (std::size_t i = 0; i < count; ++i) {
      wide<4> const value = claim(i);
      int const side = value < pivot ? 0 : 1;
      reaching += static_cast<std::size_t>(side);
      std::uint64_t const hash = (i + pivot[0] * 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
      if (bounds[0] < value && value < bounds[1] && !(value == pivot) && hash >= best[side]) {
        best[side] = hash;
        next[side] = value;
      }
    }
    if (reaching == wanted) return pivot;
    int const side = reaching < wanted ? 0 : 1;
    bounds[1 - side] = pivot;
    pivot = next[side];
  }
}

/// Negative for a weight that cannot be used.
template <class Weight>
CROSSFOOT_INLINE constexpr int128 weight_of(Weight weight) noexcept {
  if constexpr (fixed_point<Weight>) {
    return weight.valid() ? weight.coefficient() : -1;
  } else {
    static_assert(integer<Weight>,
                  "crossfoot: weights are integers or fixed-point values, not floats");
    return weight;
  }
}

}  // namespace detail

/// Writes `count` parts, in proportion to `weights`, that add up to `amount`.
///
/// Each part is its exact share rounded toward zero. The last places left over go one each to the
/// largest remainders, and on a tie to the lowest index; so the parts of -x are those of x,
/// negated. Returns false, with every part invalid, if `amount` or a weight is invalid, a weight is
/// negative, or no weight is positive. It allocates nothing. `parts` does not overlap `weights`.
template <detail::fixed_point T, class Weight>
CROSSFOOT_HOST_DEVICE constexpr bool allocate(T amount, Weight const* weights, std::size_t count,
                                              T* parts) noexcept {
  detail::wide<3> total{};
  bool usable = amount.valid();
  for (std::size_t i = 0; i < count; ++i) {
    usable &= detail::weight_of(weights[i]) >= 0;
    total = total + detail::resize<3>(detail::to_wide(detail::weight_of(weights[i])));
    parts[i] = T::invalid();
  }
  if (!usable || is_zero(total)) return false;

  detail::wide<2> const size = detail::magnitude(int128{amount.coefficient()});
  auto const share = [&](std::size_t i) {
    return detail::share_of(size, detail::weight_of(weights[i]), total, i);
  };
  std::size_t left_over = size[0];  // Fewer than `count`, so the low limbs tell.
  for (std::size_t i = 0; i < count; ++i) left_over -= share(i).units[0];
  detail::wide<4> lowest_winner{};
  if (left_over != 0) {
    lowest_winner =
        detail::nth_highest(count, left_over, [&](std::size_t i) { return share(i).claim; });
  }
  for (std::size_t i = 0; i < count; ++i) {
    detail::share const part = share(i);
    int128 const units =
        to_int128(part.units) + (left_over != 0 && !(part.claim < lowest_winner) ? 1 : 0);
    parts[i] = T::from_coefficient(amount.coefficient() < 0 ? -units : units);
  }
  return true;
}

}  // namespace crossfoot
