// Prints totals from its own kernel, from a device lambda and from the library, or "no GPU".
#include <crossfoot/crossfoot.hpp>
#include <crossfoot/device.cuh>

#include <bit>
#include <iostream>
#include <span>

namespace cf = crossfoot;
using money = cf::decimal<2>;

constexpr int rows = 1000;

struct results {
  money prices[rows];
  cf::accumulator<money> total;
};

__global__ void price(results* out) {
  int const row = blockIdx.x * blockDim.x + threadIdx.x;
  out->prices[row] = money::from_coefficient(row + 1);
  cf::atomic_add(&out->total, out->prices[row]);
}

int main() {
  if (!cf::gpu::available()) {
    std::cout << "no GPU\n";
    return 0;
  }
  cf::gpu const on;
  results* out = nullptr;
  if (cudaMallocManaged(&out, sizeof *out) != cudaSuccess) return 1;
  *out = {};
  price<<<rows / 100, 100>>>(out);
  on.wait();
  std::cout << out->total.total() << ' ';
  std::cout << cf::sum(on, std::span{out->prices}) << ' ';

  auto const tiny = std::bit_cast<float>(1);  // A subnormal, which fast math would flush.
  float const sum =
      cf::transform_sum<float>(on, rows, [=] __device__(std::size_t) { return tiny; });
  std::cout << std::bit_cast<int>(sum) << '\n';
}
