#include "accumulator/lanes_replay.hpp"

#include <nccl.h>

namespace crossfoot::test {
namespace {

class Nccl : public GpuTest {};

TEST_F(Nccl, IntegerAllReduceOfOneRankKeepsEverySum) {
  // One rank needs no network.
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  setenv("NCCL_NET", "Socket", 1);
  ncclComm_t world = nullptr;
  ASSERT_EQ(ncclCommInitAll(&world, 1, nullptr), ncclSuccess) << ncclGetLastError(nullptr);
  auto const all_reduce = [&](std::int64_t const* from, std::int64_t* to, std::size_t count,
                              cudaStream_t stream) {
    EXPECT_EQ(ncclAllReduce(from, to, count, ncclInt64, ncclSum, world, stream), ncclSuccess)
        << ncclGetLastError(world);
  };
  check_replayed_lanes(all_reduce, 1);
  EXPECT_EQ(ncclCommDestroy(world), ncclSuccess);
}

}  // namespace
}  // namespace crossfoot::test
