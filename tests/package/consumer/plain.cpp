// Prints two totals that plain arithmetic gets wrong, and then the same from the GPU, or "no GPU".
#include <crossfoot/crossfoot.hpp>

#include <iostream>
#include <vector>

namespace cf = crossfoot;
using namespace cf::literals;

namespace {

void print_totals(cf::executor const& on) {
  std::vector const prices{90'000'000'000'000'000.01_dec, 0.10_dec, -5.00_dec};
  std::cout << cf::sum(on, prices) << ' ' << cf::sum(on, std::vector{1e100, 1.0, -1e100}) << '\n';
}

}  // namespace

int main() {
  print_totals(cf::cpu{2});
  if (cf::gpu::available()) {
    print_totals(cf::gpu{});
  } else {
    std::cout << "no GPU\n";
  }
}
