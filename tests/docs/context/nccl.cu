// The names that the NCCL fragment takes for granted.
#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/device/lanes.cuh>

#include <nccl.h>

namespace cf = crossfoot;
using money = cf::decimal<2>;

void all_reduce(cf::gpu const& on, ncclComm_t world, cf::accumulator<money>* totals,
                std::size_t count, std::int64_t* lanes) {
#include "ranks/nccl.inc"
}
