// Portfolio risk that is the same bits for every grid size, beside atomicAdd, which is not.
#include <crossfoot/crossfoot.hpp>
#include <crossfoot/device.cuh>

#include "portfolio.cuh"

#include <thrust/device_vector.h>

#include <algorithm>
#include <cstdio>
#include <set>

namespace cf = crossfoot;
using namespace portfolio;

constexpr int scenarios = 10'000;

/// Adds as most risk code does.
struct naive_sums {
  double* sums;
  __device__ void add(std::size_t group, double value) const { atomicAdd(sums + group, value); }
};

/// Groups [0, desks) are the desks, and the scenarios follow.
template <class Sums>
__global__ void simulate(Sums sums) {
  for (std::size_t row = blockIdx.x * blockDim.x + threadIdx.x; row < scenarios * trades;
       row += gridDim.x * blockDim.x) {
    double const value = profit{}(row);
    sums.add(row % desks, value);
    sums.add(desks + row / trades, value);
  }
}

/// Each desk's P&L, then the scenarios' deviation and the mean of their worst 2.5%.
std::vector<double> report(char const* name, int blocks, std::vector<double> sums) {
  std::span const outcomes = std::span{sums}.subspan(desks);
  std::ranges::sort(outcomes);
  std::vector<double> figures(sums.begin(), sums.begin() + desks);
  figures.push_back(*cf::stddev(cf::cpu{}, outcomes));
  figures.push_back(*cf::mean(cf::cpu{}, outcomes.first(scenarios / 40)));
  std::printf("%s, %4d blocks:", name, blocks);
  for (double const figure : figures) std::printf(" %.17g", figure);
  std::puts("");
  return figures;
}

int main() {
  if (!cf::gpu::available()) return std::fputs("This example needs a GPU\n", stderr), 77;
  cf::gpu const on;
  std::set<std::vector<double>> exact_reports, naive_reports;
  for (int const blocks : {7, 132, 1000, 4096}) {
    cf::group_sums<double> exact{on, desks + scenarios};
    simulate<<<blocks, 256>>>(exact.ref());
    exact_reports.insert(report("exact", blocks, exact.totals()));

    thrust::device_vector<double> naive(desks + scenarios);
    simulate<<<blocks, 256>>>(naive_sums{naive.data().get()});
    std::vector<double> sums(naive.size());
    thrust::copy(naive.begin(), naive.end(), sums.begin());
    naive_reports.insert(report("naive", blocks, sums));
  }
  std::printf("different reports: %zu exact, %zu naive\n", exact_reports.size(),
              naive_reports.size());
  // With no groups to keep apart, the library's own kernel is the fastest.
  std::printf("the whole book: %.17g\n", cf::transform_sum(on, scenarios * trades, profit{}));
}
