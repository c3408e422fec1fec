// crossfoot-bench: each GPU algorithm beside what it replaces.
#include "options.hpp"

#include <CLI/CLI.hpp>

#include <regex>

int main(int argc, char** argv) try {
  namespace bench = crossfoot::bench;
  CLI::App app{"Times each GPU algorithm beside its baseline, and checks it against the CPU."};
  bench::options chosen;
  std::string filter;
  app.add_flag("--csv", chosen.csv, "Print CSV");
  app.add_option("--log-rows", chosen.log_rows, "Use 2^N rows")
      ->check(CLI::Range(10, 30))
      ->capture_default_str();
  app.add_option("--runs", chosen.runs, "Take the median of N runs")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--filter", filter, "Run the cases that match this regular expression");
  bool sweep = false;
  app.add_flag("--sweep", sweep, "Time many kinds of input, with no baseline");
  CLI11_PARSE(app, argc, argv);
  chosen.wants = [&](std::string const& name) {
    return std::regex_search(name, std::regex{filter});
  };
  if (sweep) {
    bench::run_sweep(chosen);
    return 0;
  }
  return bench::run_cases(chosen) ? 0 : 1;
} catch (std::exception const& failure) {
  std::fprintf(stderr, "crossfoot-bench: %s\n", failure.what());
  return 2;
}
