// Stands in for the GPU back end in a build with no CUDA compiler.
#include "core/backend.hpp"
#include "core/interop.hpp"

namespace crossfoot {

gpu::gpu(CUstream_st* stream, CUmemPoolHandle_st*) : executor{nullptr}, stream_{stream} {
  throw cuda_error{errc::device,
                   "gpu: no GPU can be used, because crossfoot was built without a CUDA compiler"};
}

bool gpu::available() noexcept { return false; }

gpu detail::gpu_on(int, CUstream_st* stream, CUmemPoolHandle_st* pool) { return gpu{stream, pool}; }

gpu detail::gpu_with_own_stream() { return gpu{}; }

detail::buffer detail::allocate_for_copies(executor const& on, std::size_t bytes) {
  return backend_of(on)->allocate(bytes);
}

int detail::follow_event(executor const&, void const*) { return gpu{}.device(); }

}  // namespace crossfoot
