// An exact sum for each of a fixed number of groups, which your own kernels add to.
#pragma once

#include <crossfoot/device/detail/accumulator_table.cuh>
#include <crossfoot/device/detail/row_function.cuh>
#include <crossfoot/device/gpu_ref.hpp>

#include <optional>
#include <vector>

namespace crossfoot {
namespace detail {

/// `Result` is an accumulator or its total.
template <class T, class Result>
__global__ void read_groups(accumulator_table<T> table, Result* results) {
  for (std::size_t group = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; group < table.groups;
       group += std::size_t{gridDim.x} * blockDim.x) {
    if constexpr (std::is_same_v<Result, accumulator<T>>) {
      results[group] = table[group];
    } else {
      results[group] = table[group].total();
    }
  }
}

}  // namespace detail

template <class T>
class group_sums;

/// Borrows a `group_sums`. It is trivially copyable, so pass it to a kernel by value.
template <class T>
class group_sums_ref {
 public:
  [[nodiscard]] CROSSFOOT_INLINE std::size_t size() const noexcept { return state_.groups; }

  /// From any threads, any number of times. A `group` outside [0, size()) writes to no group, and
  /// makes the results fail.
  template <std::integral Id, detail::exact_as<T> Value>
  __device__ __forceinline__ void add(Id group, Value value) const noexcept {
    if (state_.admits(group))
      state_.add(static_cast<std::uint32_t>(group), detail::term_of(detail::exactly<T>(value)));
  }

 private:
  friend detail::access;
  friend group_sums<T>;
  group_sums_ref() = default;

  detail::accumulator_table<T> state_;
};

/// Asks for the compact form of `group_sums`, which by default takes under 64 bytes for each group.
///
/// It is as exact as the full form. But a group needs a spare accumulator if it meets a NaN, an
/// infinity, an invalid value, or a double with a bit below 2^-178 (no value from 1.2e-38 up has
/// one), or if its sum reaches 2^77 (2^106 for floats). The results fail if the spares run out.
struct compact {
  /// By default, 64 and one for every 128 groups. Each takes about as much as two accumulators.
  std::optional<std::size_t> spare_groups{};
};

/// Owns the sums, in device memory: for each group, 16 bytes more than an `accumulator<T>`.
///
/// Its calls are in the order of the stream of `on`, which must outlive it, as must the pool. The
/// `_async` ones allocate nothing and fit in a CUDA graph.
template <class T>
class group_sums {
  using table = detail::accumulator_table<T>;

 public:
  using total_type = typename accumulator<T>::total_type;

  /// All groups start empty. There are fewer than 2^31.
  group_sums(gpu_ref const& on, std::size_t groups) : group_sums{on, table{nullptr, groups}} {}

  group_sums(gpu_ref const& on, std::size_t groups, compact const& form)
      : group_sums{on,
                   table{nullptr, groups, true,
                         detail::lesser(form.spare_groups.value_or(64 + groups / 128), groups)}} {}

  group_sums(group_sums&&) noexcept = default;
  group_sums& operator=(group_sums&&) noexcept = default;

  [[nodiscard]] std::size_t size() const noexcept { return ref_.size(); }
  [[nodiscard]] group_sums_ref<T> ref() noexcept { return ref_; }

  void clear_async() { detail::gpu_call{on_}.clear(memory_.get(), ref_.state_.size()); }

  // These write size() results to device memory. If a value had no group, or the spares of the
  // compact form ran out, all are invalid or NaN.
  void totals_async(total_type* results) const { read("totals_async", results); }
  void accumulators_async(accumulator<T>* results) const { read("accumulators_async", results); }

  /// Waits. Throws if a value had no group, or the spares ran out.
  [[nodiscard]] std::vector<accumulator<T>> accumulators() const { return fetch<accumulator<T>>(); }

  /// Also throws for the first group that has an invalid value or does not fit.
  [[nodiscard]] std::vector<total_type> totals() const {
    std::vector<total_type> results = fetch<total_type>();
    if constexpr (!detail::binary_float<T>) {
      for (std::size_t group = 0; group < size(); ++group) {
        if (results[group].valid()) continue;
        auto const name = [&] { return "group_sums: the total of group " + std::to_string(group); };
        detail::checked_total(accumulators()[group], name, group);
      }
    }
    return results;
  }

 private:
  group_sums(gpu_ref const& on, table const& sums) : on_{on} {
    if (sums.groups >> 31 != 0) {
      throw error{errc::bad_argument,
                  "group_sums: " + std::to_string(sums.groups) + " groups are more than 2^31 - 1"};
    }
    memory_ = detail::gpu_call{on}.allocate<std::uint64_t>(sums.size());
    ref_.state_ = sums;
    ref_.state_.header = reinterpret_cast<detail::table_header*>(memory_.get());
    clear_async();
  }

  template <class Result>
  void read(char const* operation, Result* results) const {
    if (size() == 0) return;
    detail::gpu_call const call{on_};
    call.require_reachable(operation, results);
    call.device().launch_each(detail::read_groups<T, Result>, size(), 128, ref_.state_, results);
  }

  template <class Result>
  [[nodiscard]] std::vector<Result> fetch() const {
    detail::gpu_call const call{on_};
    auto const resident = call.allocate<Result>(size());
    read("group_sums", resident.get());
    detail::table_header header{};
    call.fetch(&header, ref_.state_.header, 1);
    if (header.strays != 0) {
      throw error{errc::bad_argument,
                  "group_sums: " + std::to_string(header.strays) +
                      " values had a group outside [0, " + std::to_string(size()) + "), such as " +
                      std::to_string(static_cast<std::int64_t>(header.stray_id))};
    }
    if (header.spares_wanted > ref_.state_.spares) {
      throw error{errc::overflow,
                  "group_sums: more than " + std::to_string(ref_.state_.spares) +
                      " groups met a NaN, an infinity, an invalid value or a size that the compact "
                      "form does not hold; raise compact::spare_groups, or use the full form"};
    }
    std::vector<Result> results(size());
    call.fetch(results.data(), resident.get(), size());
    return results;
  }

  gpu_ref on_;
  std::shared_ptr<std::uint64_t> memory_;
  group_sums_ref<T> ref_;
};

}  // namespace crossfoot
