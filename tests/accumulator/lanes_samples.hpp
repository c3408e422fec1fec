// Accumulators of every kind, each beside what Boost says that it holds.
#pragma once

#include "support/columns.hpp"

#include <crossfoot/accumulator/accumulator.hpp>

namespace crossfoot::test {

struct known_sum {
  big value;                  ///< A coefficient, or a float in units of its smallest subnormal.
  std::array<big, 4> counts;  ///< All rows, undefined ones, and the two infinities.

  known_sum& operator+=(known_sum const& other);
  [[nodiscard]] known_sum times(big const& copies) const;

  friend bool operator==(known_sum const&, known_sum const&) = default;
  friend std::ostream& operator<<(std::ostream& out, known_sum const& sum);
};

/// Adds up signed digits.
known_sum contents_of(std::span<std::uint64_t const, 4> counts,
                      std::span<std::uint64_t const> words);

template <class T>
known_sum contents_of(accumulator<T> const& total) {
  auto const& state = detail::access::state(total);
  return contents_of(state.counts, state.words);
}

/// What `from_lanes` makes of lanes that it refuses.
inline known_sum const one_undefined_row{0, {1, 1, 0, 0}};

/// In a property: up to 7 rows, each added or subtracted through `add`, which gets its bytes.
known_sum any_rows(type of, std::function<void(void const* value, bool subtract)> const& add);

template <class T>
struct sample_sum {
  accumulator<T> total;
  known_sum known;
};

/// In a property: an accumulator of fewer than 2^row_bits rows.
template <class T>
sample_sum<T> any_sum(int row_bits) {
  sample_sum<T> sum;
  sum.known = any_rows(type::of<T>(), [&](void const* bytes, bool subtract) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    subtract ? sum.total -= value : sum.total += value;
  });
  auto const doublings = any_of<std::int64_t>({0, any_between(0, row_bits - 3), row_bits - 3});
  for (int i = 0; i < doublings; ++i) sum.total += sum.total;
  sum.known = sum.known.times(big{1} << doublings);
  return sum;
}

/// Calls `check` with a value of each kind that an accumulator takes.
template <class Check>
void for_each_kind(Check const& check) {
  check(decimal<2>{});
  check(decimal64<4>{});
  check(decimal32<-1>{});
  check(binary_fixed<32>{});
  check(std::int32_t{});
  check(std::int64_t{});
  check(float{});
  check(double{});
}

}  // namespace crossfoot::test
