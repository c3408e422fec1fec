// The names that the CUDA fragments take for granted.
#include <crossfoot/crossfoot.hpp>
#include <crossfoot/device.cuh>

#include <thrust/device_vector.h>

namespace cf = crossfoot;
using money = cf::decimal<2>;

__device__ double price(std::size_t row) { return 0.5 * row; }

void fuse(cudaStream_t on, std::size_t rows, thrust::device_vector<money> const& amounts,
          int const* desk, std::size_t desks, int const* division, std::size_t divisions) {
#include "embedding/fused-algorithms.2.inc"
#include "embedding/fused-algorithms.inc"
}

#include "embedding/atomic-addition.inc"
#include "embedding/moments-and-products.inc"

void report(cf::gpu const& on, cf::group_sums<double> const& sums, std::size_t desks,
            std::size_t scenarios) {
#include "embedding/grouped-sums.inc"
}

// The bytes that embedding.md gives.
static_assert(sizeof(cf::accumulator<double>) == 304 && sizeof(cf::accumulator<float>) == 80);
static_assert(sizeof(cf::accumulator<money>) == 56 && sizeof(cf::accumulator<std::int64_t>) == 56);
static_assert(sizeof(cf::moments<double>) == 872 && sizeof(cf::product_sum<float>) == 568);
static_assert(sizeof(cf::moments<money>) == 128 && sizeof(cf::product_sum<money>) == 72);
