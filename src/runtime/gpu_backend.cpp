#include "runtime/gpu_backend.hpp"

#include "core/interop.hpp"

#include <limits>

namespace crossfoot {
namespace detail {
namespace {

/// Throws unless the current device has memory pools, and this build has kernels for it.
void require_usable_device() {
  int device = 0, has_pools = 0;
  check_cuda(cudaGetDevice(&device), "finding a GPU");
  check_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device),
             "reading the GPU's limits");
  if (has_pools == 0)
    throw cuda_error{errc::device, "gpu: this GPU or its driver has no memory pools"};
  check_cuda(load_a_kernel(),
             "loading a kernel, which must be built for this GPU with CMAKE_CUDA_ARCHITECTURES,");
}

cudaPointerAttributes locate(void const* pointer) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "locating a column");
  return attributes;
}

}  // namespace
}  // namespace detail

gpu::gpu(CUstream_st* stream, CUmemPoolHandle_st* pool)
    : executor{std::make_shared<detail::gpu_backend>(stream, pool)}, stream_{stream} {
  auto const& made = static_cast<detail::gpu_backend const&>(*detail::backend_of(*this));
  pool_ = made.pool();
  device_ = made.device().device();
}

bool gpu::available() noexcept {
  try {
    detail::require_usable_device();
    return true;
  } catch (std::exception const&) {
    return false;
  }
}

namespace detail {

gpu_backend& as_gpu(backend& on) noexcept { return static_cast<gpu_backend&>(on); }

gpu gpu_on(int device, CUstream_st* stream, CUmemPoolHandle_st* pool) {
  device_scope const scope{device};
  return gpu{stream, pool};
}

gpu gpu_with_own_stream() {
  require_usable_device();
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  std::shared_ptr<void> owner{stream, cudaStreamDestroy};
  gpu made{stream};
  as_gpu(*backend_of(made)).keep(std::move(owner));
  return made;
}

buffer allocate_for_copies(executor const& on, std::size_t bytes) {
  if (runs_on_host(on)) return backend_of(on)->allocate(bytes);
  auto const scope = as_gpu(*backend_of(on)).enter();
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, bytes), "pinning host memory");
  return {memory, cudaFreeHost};
}

int follow_event(executor const& on, void const* event) {
  gpu_backend const& worker = as_gpu(*backend_of(on));
  auto const scope = worker.enter();
  if (event != nullptr) {
    check_cuda(
        cudaStreamWaitEvent(worker.device().stream(), *static_cast<cudaEvent_t const*>(event)),
        "waiting for the event of a device array");
  }
  return worker.device().device();
}

gpu_backend::gpu_backend(cudaStream_t stream, cudaMemPool_t pool)
    : backend{0},
      device_{stream, tuned},
      staging_{device_},
      pool_{pool},
      owns_pool_{pool == nullptr} {
  require_usable_device();
  if (!owns_pool_) return;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device_.device()};
  check_cuda(cudaMemPoolCreate(&pool_, &properties), "making a memory pool");
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check_cuda(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
             "making a memory pool");
}

gpu_backend::~gpu_backend() {
  if (owns_pool_) cudaMemPoolDestroy(pool_);
}

buffer gpu_backend::allocate(std::size_t bytes) {
  if (bytes == 0) return {};
  auto const scope = enter();
  void* memory = nullptr;
  cudaError_t const status = cudaMallocFromPoolAsync(&memory, bytes, pool_, device_.stream());
  if (status != cudaSuccess) {
    check_cuda(status, ("allocating " + std::to_string(bytes) + " bytes on the device").c_str());
  }
  return {memory, [owner = shared_from_this(), this](void* unused) {
            auto const freeing = enter();
            cudaFreeAsync(unused, device_.stream());
          }};
}

void gpu_backend::fill(void* to, std::uint8_t byte, std::size_t bytes) {
  if (bytes == 0) return;
  auto const scope = enter();
  check_cuda(cudaMemsetAsync(to, byte, bytes, device_.stream()), "clearing device memory");
}

void gpu_backend::copy_in(void* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return;
  auto const scope = enter();
  cudaMemoryType const source = locate(from).type;
  if (source == cudaMemoryTypeUnregistered && bytes >= tune::pinned_copy_bytes) {
    return staging_.copy_in(to, from, bytes);
  }
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device_.stream()),
             "copying to the device");
  // The driver has already read pageable memory, but reads pinned memory only later.
  if (source == cudaMemoryTypeHost) wait();
}

void gpu_backend::copy_out(void* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return;
  auto const scope = enter();
  if (locate(to).type == cudaMemoryTypeUnregistered) {
    if (bytes <= staging::small_bytes) return staging_.fetch(to, from, bytes);
    if (bytes >= tune::pinned_copy_bytes) return staging_.copy_out(to, from, bytes);
  }
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device_.stream()),
             "copying from the device");
  wait();
}

bool gpu_backend::resident(void const* pointer) const {
  auto const scope = enter();
  cudaPointerAttributes const attributes = locate(pointer);
  return attributes.type == cudaMemoryTypeManaged ||
         (attributes.type == cudaMemoryTypeDevice && attributes.device == device_.device());
}

void gpu_backend::wait() {
  auto const scope = enter();
  check_cuda(cudaStreamSynchronize(device_.stream()), "waiting for the stream");
}

}  // namespace detail
}  // namespace crossfoot
