#include "baselines.hpp"

#include <cublas_v2.h>

namespace crossfoot::bench {

work cublas_dot(array<double> const& a, array<double> const& b) {
  auto const require = [](cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error{cublasGetStatusString(status)};
  };
  cublasHandle_t made = nullptr;
  require(cublasCreate(&made));
  return [=, handle = std::shared_ptr<cublasContext>{made, cublasDestroy},
          result = array<double>::pinned(1)] {
    require(cublasDdot(handle.get(), static_cast<int>(a.size()), a.data(), 1, b.data(), 1,
                       result.data()));
  };
}

}  // namespace crossfoot::bench
