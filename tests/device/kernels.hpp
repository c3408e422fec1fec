// Kernels written as users would write theirs. Columns lie in host memory and have no nulls.
#pragma once

#include <crossfoot/algorithm/column_view.hpp>
#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/algorithm/scalar.hpp>
#include <crossfoot/device/detail/launch_limits.hpp>
#include <crossfoot/number.hpp>

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace crossfoot::test {

/// The types that the kernels are compiled for.
inline constexpr std::array kernel_types{type::of<decimal<2>>(), type::of<decimal32<1>>(),
                                         type::of<std::int64_t>(), type::of<float>(),
                                         type::of<double>()};

/// Nothing stands for the invalid value.
using totals = std::vector<std::optional<scalar>>;

struct team_launch {
  std::array<unsigned, 3> block;
  bool whole_block;
  std::optional<unsigned> lanes;  ///< Of each warp. With none, the default.
  bool pairs;                     ///< Each thread gives an accumulator of two values, not one.
};

/// For each thread of one block: the sum, the inclusive scan and the exclusive scan.
totals team_sums(column_view const& values, team_launch const& how);

/// What an accumulator shows: its total, and its rows, undefined values and infinities by sign.
struct summary {
  std::optional<scalar> total;
  std::array<std::uint64_t, 4> counts{};

  friend bool operator==(summary const&, summary const&) = default;
};

enum class adding { to_global, to_shared, to_table, to_compact_table };
inline constexpr int max_shared_groups = 8;

/// Adds each row `times` times. A compact table has `spares`, or by default its usual number.
std::vector<summary> atomic_sums(column_view const& values, std::vector<int> const& ids, int groups,
                                 adding how, unsigned blocks, unsigned threads,
                                 std::size_t times = 1, std::optional<std::size_t> spares = {});

/// What a compact table of so many doubles allocates.
std::size_t compact_bytes(std::size_t groups);

/// Each value `times` times, first as they are and then the first alone as often again.
summary repeated_atomic_sum(column_view const& values, std::uint64_t times, adding how);

// These read row `i % values.size()` for each i below `rows`.
summary computed_sum(column_view const& values, std::size_t rows,
                     detail::launch_limits limits = {});
std::vector<summary> computed_groups(column_view const& values, std::vector<int> const& ids,
                                     std::size_t rows, int groups,
                                     detail::launch_limits limits = {}, bool is_compact = false);

/// Each row adds to its group, and its negation to the group `groups`.
std::vector<summary> computed_double_entries(std::span<double const> values,
                                             std::vector<int> const& ids, int groups);

// The calls that wait, over Thrust's iterators.
using money = decimal<2>;
money iterated_sum(std::vector<money> const& amounts);
std::vector<money> iterated_groups(std::vector<money> const& amounts, std::vector<int> const& ids,
                                   std::size_t groups);
/// Of floats widened to double, and of i * i for i below `count`, on a bare stream.
double widened_sum(std::vector<float> const& values);
decimal<0> sum_of_squares(std::int64_t count);
void sum_into_host_memory();

/// The sum of the row numbers below `rows`, and then the same by `groups` remainders, from a
/// function that has 40 KiB of static shared memory.
std::vector<double> sums_beside_static_shared_memory(std::size_t rows, int groups);

/// Whether kernels on GPU 0 may be given memory of this GPU.
bool reaches_memory_of(int device);

/// How often each of 8 words is added to when one lane adds a term of three digits to word 2 on.
std::vector<int> words_touched_by_three_digits();

struct replay {
  summary sum, computed_sum, scanned;
  totals inclusive, exclusive, groups;
};

/// Captures every `_async` call into one graph. The function replays it on other rows.
std::function<replay(column_view const&, std::vector<int> const&)> capture_graph(type of,
                                                                                 std::size_t rows,
                                                                                 int groups);

struct library_results {
  std::vector<money> thrust_sorted, radix_sorted, scanned;
  money thrust_sum, cub_sum, lowest, highest;
};

library_results through_thrust_and_cub(std::vector<money> const& amounts);

}  // namespace crossfoot::test
