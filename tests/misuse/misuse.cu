// Each test compiles this file with rows that are arrays of COUNT times ELEMENT.
#include <crossfoot/device/transform_group_by.cuh>

#include <cuda/std/array>

struct entry {
  int group;
  double value;
};

template <class Element, int Count>
struct row_of {
  __device__ cuda::std::array<Element, Count> operator()(std::size_t) const { return {}; }
};

void misuse(crossfoot::gpu_ref const& on, crossfoot::group_sums_ref<double> sums) {
  crossfoot::transform_group_by_async(on, 1, row_of<ELEMENT, COUNT>{}, sums);
}
