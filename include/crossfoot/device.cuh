// Everything for your own kernels. It is header-only.
#pragma once

#include <crossfoot/device/atomic_add.cuh>
#include <crossfoot/device/cccl.cuh>
#include <crossfoot/device/collectives.cuh>
#include <crossfoot/device/group_sums.cuh>
#include <crossfoot/device/lanes.cuh>
#include <crossfoot/device/transform_group_by.cuh>
#include <crossfoot/device/transform_sum.cuh>
