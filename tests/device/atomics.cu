#include <crossfoot/device/group_sums.cuh>

#include "device/support.cuh"

#include <cub/util_type.cuh>

namespace crossfoot::test {
namespace {

static_assert(std::is_trivially_copyable_v<group_sums_ref<double>>);

/// Row i is `values[i % size]` for the first `rows`, and `values[0]` for `more` after them.
template <class T>
struct row_source {
  T const* values;
  int const* ids;
  std::size_t size, rows, more;
};

template <class T>
__global__ void add_rows(row_source<T> in, int groups, adding how, accumulator<T>* sums,
                         group_sums_ref<T> table) {
  __shared__ cub::Uninitialized<accumulator<T>[max_shared_groups]> storage;
  auto& of_block = storage.Alias();
  for (unsigned i = threadIdx.x; i < max_shared_groups; i += blockDim.x) of_block[i] = {};
  __syncthreads();
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < in.rows + in.more;
       i += gridDim.x * blockDim.x) {
    std::size_t const row = i < in.rows ? i % in.size : 0;
    if (how >= adding::to_table) {
      table.add(in.ids[row], in.values[row]);
    } else {
      atomic_add((how == adding::to_shared ? of_block : sums) + in.ids[row], in.values[row]);
    }
  }
  if (how != adding::to_shared) return;
  __syncthreads();
  for (int i = threadIdx.x; i < groups; i += blockDim.x) atomic_add(sums + i, of_block[i]);
}

template <class T>
std::vector<summary> add_all(column_view const& values, std::vector<int> const& ids, int groups,
                             adding how, dim3 shape, std::size_t rows, std::size_t more,
                             compact form = {}) {
  on_device<T> const in{values};
  on_device<int> const in_ids{ids};
  on_device<accumulator<T>> const sums(groups);
  auto table = how == adding::to_compact_table ? group_sums<T>(the_gpu(), groups, form)
                                               : group_sums<T>(the_gpu(), groups);
  add_rows<T><<<shape.x, shape.y>>>({in.data(), in_ids.data(), in.size(), rows, more}, groups, how,
                                    sums.data(), table.ref());
  return shown(how >= adding::to_table ? table.accumulators() : sums.download());
}

}  // namespace

std::vector<summary> atomic_sums(column_view const& values, std::vector<int> const& ids, int groups,
                                 adding how, unsigned blocks, unsigned threads, std::size_t times,
                                 std::optional<std::size_t> spares) {
  return with_type(values.type(), [&]<class T>(T) {
    return add_all<T>(values, ids, groups, how, {blocks, threads}, values.size() * times, 0,
                      {spares});
  });
}

std::size_t compact_bytes(std::size_t groups) {
  auto const ref = group_sums<double>{the_gpu(), groups, compact{}}.ref();
  return detail::access::state(ref).size() * sizeof(std::uint64_t);
}

summary repeated_atomic_sum(column_view const& values, std::uint64_t times, adding how) {
  return with_type(values.type(), [&]<class T>(T) {
    return add_all<T>(values, std::vector<int>(values.size()), 1, how, {1024, 256},
                      values.size() * times, times)[0];
  });
}

}  // namespace crossfoot::test
