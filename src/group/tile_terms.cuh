// The terms of a thread's rows, from columns whose types are known at run time.
//
// The branches on types and nulls are the same for all threads, and each is taken once for a tile
// rather than for a row.
#pragma once

#include <crossfoot/device/detail/group_kernel.cuh>

#include "core/device_floats.cuh"
#include "group/group_pass.hpp"

namespace crossfoot::detail {

/// Rows `first_row`, `first_row` + 32, ..., and which of them a measure takes. Terms of the others
/// are zero.
struct tile_rows {
  static constexpr int items = group_tile::items;
  static_assert(outlier_map::span % (items * warp_lanes) == 0);

  std::uint32_t first_row;
  bool taken[items];

  [[nodiscard]] __device__ __forceinline__ std::size_t row(int item) const noexcept {
    return std::size_t{first_row} + item * warp_lanes;
  }

  __device__ __forceinline__ void drop_nulls(bitmap const& validity) noexcept {
    if (!validity.has_nulls()) return;
#pragma unroll
    for (int i = 0; i < items; ++i) {
      if (taken[i]) taken[i] = validity.bits(row(i), 1) != 0;
    }
  }

  /// An invalid value sets its flag and stays as it is, because the call then fails anyway.
  __device__ __forceinline__ void load(input_ref const& column, fixed_term (&terms)[items],
                                       std::uint32_t& flags) const noexcept {
    auto const extend = [](auto stored, fixed_term& term) { term.value = to_wide(stored); };
    if (column.width == 16 && reinterpret_cast<std::uintptr_t>(column.data) % 16 == 0) {
      load_as<ulonglong2>(column.data, terms, [](ulonglong2 limbs, fixed_term& term) {
        term.value = {limbs.x, limbs.y};
      });
    } else if (column.width == 16) {
#pragma unroll
      for (int limb = 0; limb < 2; ++limb) {
        load_as<std::uint64_t, 2>(
            static_cast<std::uint64_t const*>(column.data) + limb, terms,
            [limb](std::uint64_t bits, fixed_term& term) { term.value[limb] = bits; });
      }
    } else if (column.width == 8) {
      load_as<std::int64_t>(column.data, terms, extend);
    } else {
      load_as<std::int32_t>(column.data, terms, extend);
    }
    valid_range<int128> const range = column.range;
    bool valid = true;
#pragma unroll
    for (fixed_term const& term : terms) valid &= range.holds(to_int128(term.value));
    if (!valid) flags |= met_invalid_value;
  }

  __device__ __forceinline__ void load(input_ref const& column, float_term (&terms)[items],
                                       std::uint32_t&) const noexcept {
    auto const convert = [](auto stored, float_term& term) { term = widen(to_term(stored)); };
    if (column.width == 8) {
      load_as<double>(column.data, terms, convert);
    } else {
      load_as<float>(column.data, terms, convert);
    }
  }

  /// A column of floats, as values and not as terms.
  __device__ __forceinline__ void load(input_ref const& column,
                                       double (&values)[items]) const noexcept {
    auto const convert = [](auto stored, double& value) { value = as_double(stored); };
    if (column.width == 8) {
      load_as<double>(column.data, values, convert);
    } else {
      load_as<float>(column.data, values, convert);
    }
  }

  /// The terms of a sum or of an absolute sum.
  template <class Term>
  __device__ __forceinline__ void load_values(measure_pass const& measure, Term (&terms)[items],
                                              std::uint32_t& flags) const noexcept {
    load(measure.values, terms, flags);
    if (measure.kind != measure_kind::abs_sum) return;
#pragma unroll
    for (Term& term : terms) term = absolute_if(term, true);
  }

 private:
  /// The loads are marked as read once.
  template <class Stored, int Spacing = 1, class Term, class Convert>
  __device__ __forceinline__ void load_as(void const* data, Term (&terms)[items],
                                          Convert convert) const noexcept {
    Stored const* const first = static_cast<Stored const*>(data) + row(0) * Spacing;
    Stored stored[items] = {};
#pragma unroll
    for (int i = 0; i < items; ++i) {
      if (taken[i]) stored[i] = __ldcs(first + i * warp_lanes * Spacing);
    }
#pragma unroll
    for (int i = 0; i < items; ++i) convert(stored[i], terms[i]);
  }
};

/// Records special floats with their groups, `group(i)`.
template <class Term, int Items, class Group>
__device__ __forceinline__ void note_specials(measure_pass const& measure,
                                              Term const (&terms)[Items], Group group) noexcept {
  bool all_finite = true;
#pragma unroll
  for (Term const& term : terms) all_finite &= term.kind == special::none;
  if (all_finite) return;
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    if (terms[i].kind == special::none) continue;
    special_set* const met = measure.table.specials + group(i);
    if ((load_cached(met) & only(terms[i].kind)) == 0) atomic_or(met, only(terms[i].kind));
  }
}

}  // namespace crossfoot::detail
