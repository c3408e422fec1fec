// Stands in for the GPU back end in a build with no CUDA compiler.
#include <crossfoot/algorithm/executor.hpp>
#include <crossfoot/number/error.hpp>

namespace crossfoot {

gpu::gpu(CUstream_st* stream, CUmemPoolHandle_st*) : executor{nullptr}, stream_{stream} {
  throw cuda_error{errc::device,
                   "gpu: no GPU can be used, because crossfoot was built without a CUDA compiler"};
}

bool gpu::available() noexcept { return false; }

}  // namespace crossfoot
