#pragma once

#include "accumulator/lanes_case.hpp"
#include "accumulator/lanes_samples.hpp"

namespace crossfoot::test {

/// Checks that arrays of every kind come through `step` on the GPU as `copies` times themselves.
inline void check_replayed_lanes(lane_step const& step, int copies) {
  for_each_kind([&]<class T>(T) {
    // The property only draws the samples, so that one graph serves them all.
    std::vector<sample_sum<T>> samples;
    property([&] { samples.push_back(any_sum<T>(63)); });
    // Several blocks, the last not full, and other accumulators in each of three replays.
    constexpr std::size_t count = 301;
    std::vector<accumulator<T>> totals;
    for (std::size_t i = 0; i < 3 * count; ++i) totals.push_back(samples[i % samples.size()].total);
    replay_lanes(totals, count, step);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      ASSERT_EQ(contents_of(totals[i]), samples[i % samples.size()].known.times(copies));
    }
  });
}

}  // namespace crossfoot::test
