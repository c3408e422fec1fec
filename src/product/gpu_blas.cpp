// cuBLAS, declared here so that the library builds where only nvcc and the runtime are installed.
#include "product/blas.hpp"
#include "runtime/gpu_backend.hpp"

#include <library_types.h>

#include <map>
#include <mutex>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
static_assert(CUBLAS_OP_N == 0 && CUBLAS_OP_T == 1 && CUBLAS_COMPUTE_32I == 72 &&
              CUBLAS_GEMM_DEFAULT == -1 && CUBLAS_STATUS_ALLOC_FAILED == 3);
#endif

namespace crossfoot::detail {
namespace {

template <class... Arguments>
void call_cublas(char const* name, Arguments... arguments) {
  // Each function has arguments of other types, and so a static of its own.
  static auto* const function = reinterpret_cast<int (*)(Arguments...)>(
      load_function("libcublas.so." + std::to_string(CUDART_VERSION / 1000), name,
                    "install cuBLAS, or name its folder in LD_LIBRARY_PATH"));
  constexpr int out_of_memory = 3;
  if (int const status = function(arguments...); status != 0) {
    throw error{status == out_of_memory ? errc::out_of_memory : errc::device,
                std::string{name} + " failed with status " + std::to_string(status)};
  }
}

/// Lends a handle for one call. A new one takes milliseconds, so they are kept until the process
/// ends.
std::shared_ptr<void> borrow_handle(gpu_backend& on) {
  static std::mutex guard;
  static std::multimap<int, void*> idle;
  int const device = on.device().device();
  void* handle = nullptr;
  if (std::scoped_lock const lock{guard}; auto found = idle.extract(device))
    handle = found.mapped();
  if (handle == nullptr) call_cublas("cublasCreate_v2", &handle);
  return {handle, [device](void* returned) {
            std::scoped_lock const lock{guard};
            idle.emplace(device, returned);
          }};
}

// cuBLAS chooses its kernel by the shape of a call. From `unbatched_products` multiplications in a
// plane on, one call for each plane is fastest (`matmul_double_long`). Below that, all planes go in
// one batch, in pieces of `batched_side` columns (`cov_double`). Both were measured on Hopper GPUs.
constexpr std::size_t unbatched_products = std::size_t{1} << 35;
constexpr int batched_side = 1024;

void multiply_bytes(void* handle, blas_call const& call) {
  constexpr int as_it_is = 0, transposed = 1, in_int32 = 72, any_algorithm = -1;
  std::int32_t const one = 1, zero = 0;
  // Its matrices are the transposes of ours.
  int const m = static_cast<int>(call.columns), n = static_cast<int>(call.rows);
  int const k = static_cast<int>(call.depth);
  if (call.rows * call.columns * call.depth >= unbatched_products) {
    return call.for_each_plane<std::int8_t, std::int32_t>([&](auto* a, auto* b, auto* c) {
      call_cublas("cublasGemmEx", handle, transposed, as_it_is, m, n, k, &one, b, CUDA_R_8I, k, a,
                  CUDA_R_8I, k, &zero, c, CUDA_R_32I, m, in_int32, any_algorithm);
    });
  }
  using stride = long long;
  int const piece = n >= batched_side ? batched_side : m;
  for (int first = 0; first < m; first += piece) {
    call_cublas(
        "cublasGemmStridedBatchedEx", handle, transposed, as_it_is, std::min(piece, m - first), n,
        k, &one, static_cast<std::int8_t const*>(call.b) + stride{first} * k, CUDA_R_8I, k,
        static_cast<stride>(call.b_plane), call.a, CUDA_R_8I, k, static_cast<stride>(call.a_plane),
        &zero, static_cast<std::int32_t*>(call.c) + first, CUDA_R_32I, m, stride{m} * n,
        static_cast<int>(call.planes), in_int32, any_algorithm);
  }
}

}  // namespace

blas blas_of(gpu_backend& on) {
  auto const scope = on.enter();
  std::shared_ptr<void> const handle = borrow_handle(on);
  call_cublas("cublasSetStream_v2", handle.get(), on.device().stream());
  return {true, [&on, handle](blas_call const& call) {
            auto const scope = on.enter();
            multiply_bytes(handle.get(), call);
          }};
}

}  // namespace crossfoot::detail
