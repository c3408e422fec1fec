// Accumulators as int64 lanes, which any plain integer sum merges exactly.
//
// Lane 0 counts the exports in a sum. After it, each 64-bit count and word of the state takes two
// lanes, low half first. No half is larger than 2^32 - 1, so 2^31 - 1 of them fit an int64.
#pragma once

#include <crossfoot/accumulator/accumulator.hpp>
#include <crossfoot/accumulator/imported_sum.hpp>

namespace crossfoot {
namespace detail {

inline constexpr std::int64_t half_word = std::int64_t{1} << 32;
inline constexpr std::int64_t max_exports = half_word / 2 - 1;
inline constexpr int first_count_lane = 1;
inline constexpr int first_word_lane = first_count_lane + 2 * 4;

/// Counts are unsigned and words signed, and so are their high halves.
template <int Words>
CROSSFOOT_HOST_DEVICE constexpr void write_lanes(exact_sum<Words> const& sum,
                                                 std::int64_t* lanes) noexcept {
  lanes[0] = 1;
  for (int i = 0; i < 4; ++i) {
    lanes[first_count_lane + 2 * i] = static_cast<std::uint32_t>(sum.counts[i]);
    lanes[first_count_lane + 2 * i + 1] = static_cast<std::uint32_t>(sum.counts[i] >> 32);
  }
  for (int i = 0; i < Words; ++i) {
    lanes[first_word_lane + 2 * i] = static_cast<std::uint32_t>(sum.words[i]);
    lanes[first_word_lane + 2 * i + 1] = static_cast<std::int32_t>(sum.words[i] >> 32);
  }
}

/// Whether each lane is one that lane 0's number of exports can add up to. Then none has wrapped.
CROSSFOOT_INLINE constexpr bool lanes_in_range(std::int64_t const* lanes, int count) noexcept {
  std::int64_t const exports = lanes[0];
  if (exports < 0 || exports > max_exports) return false;
  for (int i = 1; i < count; ++i) {
    bool const is_signed = i > first_word_lane && (i - first_word_lane) % 2 == 1;
    std::int64_t const lowest = is_signed ? -exports * (half_word / 2) : 0;
    if (lanes[i] < lowest || lanes[i] > lowest + exports * (half_word - 1)) return false;
  }
  return true;
}

CROSSFOOT_INLINE constexpr int128 join_halves(std::int64_t const* lanes) noexcept {
  return int128{lanes[1]} * half_word + lanes[0];
}

/// False if no sum of exports of `type` gives these lanes; `sum` may then hold anything.
template <int Words>
CROSSFOOT_HOST_DEVICE constexpr bool read_lanes(std::int64_t const* lanes, value_format const& type,
                                                exact_sum<Words>& sum) noexcept {
  if (!lanes_in_range(lanes, first_word_lane + 2 * Words)) return false;
  for (int i = 0; i < 4; ++i) {
    int128 const count = join_halves(lanes + first_count_lane + 2 * i);
    if (count >> 64 != 0) return false;
    sum.counts[i] = static_cast<std::uint64_t>(count);
  }
  int128 carry = 0;
  for (int i = 0; i < Words; ++i) {
    int128 const value = join_halves(lanes + first_word_lane + 2 * i) + carry;
    sum.words[i] = static_cast<std::uint64_t>(value);
    carry = (value - static_cast<std::int64_t>(value)) >> 64;
  }
  return carry == 0 && is_possible(sum, type);
}

}  // namespace detail

/// The lanes of one `accumulator<T>`: 21 for `float`, 77 for `double`, and otherwise 15.
template <detail::summable T>
inline constexpr std::size_t lane_count =
    detail::first_word_lane +
    2 * detail::sum_state<typename detail::element<T>::storage>::word_count;

/// Writes `lane_count<T>` lanes. Up to 2^31 - 1 such exports may be added lane by lane, in any
/// order, and `from_lanes` then gives what `+=` on the accumulators would.
template <class T>
CROSSFOOT_HOST_DEVICE constexpr void to_lanes(accumulator<T> const& total,
                                              std::int64_t* lanes) noexcept {
  detail::write_lanes(detail::access::state(total), lanes);
}

/// Reads `lane_count<T>` lanes, which do not say what `T` was. Zero lanes are the empty sum.
///
/// Too many exports, more than 2^64 - 1 rows, counts that disagree, or a total that the rows cannot
/// reach give an accumulator of one invalid row, or of one NaN.
template <class T>
[[nodiscard]] CROSSFOOT_HOST_DEVICE constexpr accumulator<T> from_lanes(
    std::int64_t const* lanes) noexcept {
  accumulator<T> total;
  auto& state = detail::access::state(total);
  if (!detail::read_lanes(lanes, detail::value_format::of<T>(), state)) {
    state = {};
    state.counts[0] = state.counts[1] = 1;
  }
  return total;
}

// The same for `count` accumulators, whose lanes lie one after another.

template <class T>
CROSSFOOT_HOST_DEVICE constexpr void to_lanes(accumulator<T> const* totals, std::size_t count,
                                              std::int64_t* lanes) noexcept {
  for (std::size_t i = 0; i < count; ++i) to_lanes(totals[i], lanes + i * lane_count<T>);
}

template <class T>
CROSSFOOT_HOST_DEVICE constexpr void from_lanes(std::int64_t const* lanes, std::size_t count,
                                                accumulator<T>* totals) noexcept {
  for (std::size_t i = 0; i < count; ++i) totals[i] = from_lanes<T>(lanes + i * lane_count<T>);
}

}  // namespace crossfoot
