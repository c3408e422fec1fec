// Column sums on the device.
#include <crossfoot/device/column_source.cuh>
#include <crossfoot/device/reduce_kernel.cuh>
#include <crossfoot/device/sum_partial.cuh>

#include "gpu/gpu_backend.hpp"

namespace crossfoot::detail {

void gpu_backend::sum(column_view const& values, bool absolute, void* state) {
  auto const scope = enter();
  with_storage(values.type(), [&]<class Storage>(Storage) {
    column_source<Storage> const source{
        first_row(values), {values.validity(), values.offset()}, values.size()};
    auto* const total = static_cast<sum_state<Storage>*>(state);
    auto const range = range_of<Storage>(values.type());
    if (absolute) {
      launch_reduce<sum_partial<Storage, true>>(device_, source, {total, range});
    } else {
      launch_reduce<sum_partial<Storage, false>>(device_, source, {total, range});
    }
  });
}

}  // namespace crossfoot::detail
