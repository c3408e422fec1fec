// The names that the CUDA fragments take for granted.
#include <crossfoot/device.cuh>

#include <thrust/device_vector.h>

namespace cf = crossfoot;
using money = cf::decimal<2>;

__device__ double price(std::size_t row) { return 0.5 * row; }

void fuse(cudaStream_t on, std::size_t rows, thrust::device_vector<money> const& amounts,
          int const* desk, std::size_t desks) {
#include "embedding/fused-algorithms.inc"
}

#include "embedding/atomic-addition.inc"
