// Times a loop of ours beside its baseline, and prints the results.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <limits>
#include <string>

namespace crossfoot::bench {

class race {
 public:
  race(int repeats, bool csv) : repeats_{repeats}, csv_{csv} {
    if (csv_) {
      std::puts("case,ms,baseline_ms,ratio");
    } else {
      std::printf("%-24s %10s %10s %7s\n", "case", "ms", "Arrow ms", "ratio");
    }
  }

  /// Prints the best time of each. They take turns, so that a busy machine slows both alike.
  void run(std::string const& name, std::function<void()> const& ours,
           std::function<void()> const& baseline) const {
    double our_ms = std::numeric_limits<double>::infinity();
    double baseline_ms = our_ms;
    for (int i = 0; i < repeats_; ++i) {
      our_ms = std::min(our_ms, milliseconds(ours));
      baseline_ms = std::min(baseline_ms, milliseconds(baseline));
    }
    std::printf(csv_ ? "%s,%.3f,%.3f,%.3f\n" : "%-24s %10.3f %10.3f %7.3f\n", name.c_str(), our_ms,
                baseline_ms, our_ms / baseline_ms);
  }

 private:
  static double milliseconds(std::function<void()> const& work) {
    using clock = std::chrono::steady_clock;
    auto const start = clock::now();
    work();
    return std::chrono::duration<double, std::milli>{clock::now() - start}.count();
  }

  int repeats_;
  bool csv_;
};

}  // namespace crossfoot::bench
