// Jobs over the rows of a batch, and over the groups of a table of sums.
#pragma once

#include "group/group_pass.hpp"

namespace crossfoot::detail {

/// Fails on an id that is out of range.
struct find_bad_id {
  id_ref ids;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t row) const noexcept {
    return ids.group(row) == id_ref::none ? errc::bad_argument : errc::none;
  }
};

/// Writes each row's group.
struct write_groups {
  id_ref ids;
  output_ref out;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    out.put(row, ids.group(row));
  }
};

/// Widens `term_sizes` that are kept as the complement of the lowest and one more than the highest,
/// so that both start at zero and only rise.
template <class Term>
CROSSFOOT_INLINE void note_size(std::uint32_t* sizes, Term const& term) noexcept {
  if (is_zero(term.value)) return;
  auto const size = static_cast<std::uint32_t>(
      Term::floating ? term.position : bit_width(magnitude(term.value)) + 1);
  raise_to(sizes, ~size);
  raise_to(sizes + 1, size + 1);
}

/// Notes the size of every `stride`-th row.
struct probe_sizes {
  measure_pass measure;
  std::size_t stride;
  std::uint32_t* sizes;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    auto const note = [&](auto const& term) { note_size(sizes, term); };
    measure.floating() ? measure.with_term<true>(index * stride, note)
                       : measure.with_term<false>(index * stride, note);
  }
};

/// Visits the floats that a pass left out. With `sizes` it notes theirs, and otherwise it adds them
/// to `wider`. Each word of the map is shared by `lanes` indexes.
struct visit_outliers {
  static constexpr std::size_t lanes = 32;

  measure_pass measure;
  id_ref ids;
  std::size_t rows;
  std::uint32_t* sizes;
  digit_table wider{};

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    for (std::uint32_t bits = measure.outliers.bits[index / lanes]; bits != 0; bits &= bits - 1) {
      std::size_t const first = (index / lanes * 32 + lowest_bit(bits)) * outlier_map::span;
      std::size_t const end = lesser(first + outlier_map::span, rows);
      for (std::size_t row = first + index % lanes; row < end; row += lanes) {
        measure.with_term<true>(row, [&](auto const& term) {
          if (term.kind != special::none || is_zero(term.value) || measure.table.window.takes(term))
            return;
          if (sizes != nullptr) return note_size(sizes, term);
          wider.add(ids.group(row), term, shared_add{});
        });
      }
    }
  }
};

/// Adds each group of `from` to a group of `to` that no other is added to. The window of `to`
/// covers that of `from`.
struct merge_digits {
  digit_table from;
  digit_table to;
  id_ref ids;
  bool subtract = false;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t row) const noexcept {
    std::size_t const group = ids[row];
    for (int i = 0; i < from.window.count; ++i) {
      std::uint64_t const word = from.words[i * from.stride + row];
      int const position = 64 * (from.window.first + i);
      // -x is ~x + 1, in two steps because the lowest word has no negation.
      to.add_at(group, subtract ? ~word : word, position, plain_add{});
      if (subtract) to.add_at(group, 1, position, plain_add{});
    }
    if (from.specials == nullptr) return;
    to.specials[group] |=
        only(negate_if(float_term{{}, 0, combined(from.specials[row])}, subtract).kind);
  }
};

/// Multiplies each sum by a factor below 2^63.
struct multiply_digits {
  digit_table table;
  std::uint64_t factor;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t group) const noexcept {
    int128 carry = 0;
    for (int i = 0; i < table.window.count; ++i) {
      std::uint64_t& word = table.words[i * table.stride + group];
      int128 const product = int128{static_cast<std::int64_t>(word)} * factor + carry;
      word = static_cast<std::uint64_t>(product);
      carry = (product - static_cast<std::int64_t>(word)) >> 64;
    }
  }
};

}  // namespace crossfoot::detail
