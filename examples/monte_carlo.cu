// A cube of P&L by desk and scenario, and each desk's risk. The figures are the same bits for every
// grid size, beside those of atomicAdd, which are not.
#include <crossfoot/crossfoot.hpp>
#include <crossfoot/device.cuh>

#include "portfolio.cuh"

#include <thrust/device_vector.h>
#include <cuda/std/array>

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

/// The cube has a row for each desk, and a column for each scenario.
template <class Sums>
__global__ void simulate(Sums cube) {
  for (std::size_t row = blockIdx.x * blockDim.x + threadIdx.x; row < scenarios * trades;
       row += gridDim.x * blockDim.x) {
    cube.add(row % desks * scenarios + row / trades, profit{}(row));
  }
}

/// A block for each desk. Its mean and standard error are exact, rounded once.
__global__ void estimate(double const* cube, double* figures) {
  cf::moments<double> outcomes;
  for (int scenario = threadIdx.x; scenario < scenarios; scenario += blockDim.x)
    outcomes += cube[blockIdx.x * scenarios + scenario];
  outcomes = cf::block_sum(outcomes);
  if (threadIdx.x != 0) return;
  figures[2 * blockIdx.x] = outcomes.mean();
  figures[2 * blockIdx.x + 1] = outcomes.standard_error();
}

/// Each desk's mean P&L and its standard error, then each desk's mean of its worst 2.5%.
std::vector<double> report(cf::gpu const& on, char const* name, int blocks, double const* cube) {
  thrust::device_vector<double> estimates(2 * desks);
  estimate<<<desks, 256>>>(cube, estimates.data().get());
  std::vector<double> figures(estimates.size());
  thrust::copy(estimates.begin(), estimates.end(), figures.begin());
  cf::matrix_view const by_desk{std::span{cube, desks * scenarios}, desks, scenarios};
  for (double const shortfall : cf::tail_mean(on, by_desk, 1, {"0.025"}).to_host<double>())
    figures.push_back(shortfall);
  std::printf("%s, %4d blocks:", name, blocks);
  for (double const figure : figures) std::printf(" %.17g", figure);
  std::puts("");
  return figures;
}

/// One row adds to its desk, and to the whole book, which is the group after the desks.
struct by_desk_and_book {
  __device__ auto operator()(std::size_t row) const {
    int const desk = static_cast<int>(row % desks);
    double const value = profit{}(row);
    return cuda::std::array<cuda::std::pair<int, double>, 2>{{{desk, value}, {+desks, value}}};
  }
};

int main() {
  if (!cf::gpu::available()) return std::fputs("This example needs a GPU\n", stderr), 77;
  cf::gpu const on;
  std::set<std::vector<double>> exact_reports, naive_reports;
  for (int const blocks : {7, 132, 1000, 4096}) {
    thrust::device_vector<double> cells(desks * scenarios);
    double* const cube = cells.data().get();
    simulate<<<blocks, 256>>>(naive_sums{cube});
    naive_reports.insert(report(on, "naive", blocks, cube));

    cf::group_sums<double> exact{on, cells.size(), cf::compact{}};
    simulate<<<blocks, 256>>>(exact.ref());
    exact.totals_async(cube);
    exact_reports.insert(report(on, "exact", blocks, cube));
  }
  std::printf("different reports: %zu exact, %zu naive\n", exact_reports.size(),
              naive_reports.size());
  // With no cube to keep, the library's own kernel is the fastest.
  std::printf("all scenarios, by desk and then the whole book:");
  for (double const total :
       cf::transform_group_by<double>(on, scenarios * trades, desks + 1, by_desk_and_book{}))
    std::printf(" %.17g", total);
  std::puts("");
}
