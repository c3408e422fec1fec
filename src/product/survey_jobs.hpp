// The jobs that find an operand's windows and list its outliers, in the order in which they run.
#pragma once

#include "product/operand_ref.hpp"

namespace crossfoot::detail {

struct alignas(8) segment_survey {
  bit_span bits;
  bool has_special;
  bool has_gap;
};

/// Segments are numbered line after line.
struct segments_ref {
  operand_ref of;
  segment_survey* surveys;

  /// Calls `use(place in the segment, whether it is no gap, value)`.
  template <class Use>
  CROSSFOOT_INLINE void for_each_value(std::size_t line, std::size_t segment,
                                       Use const& use) const noexcept {
    constexpr int run = 8;
    std::size_t const first = segment * segment_length;
    int const count = static_cast<int>(lesser(+segment_length, of.length - first));
    for (int place = 0; place < count; place += run) {
      of.read_run<run>(line, first + place,
                       [&](int i, bool present, factor const& x) { use(place + i, present, x); });
    }
  }
};

/// For each segment, in the order of memory. Fails on an invalid value.
struct survey_segments : segments_ref {
  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t index) const noexcept {
    std::size_t const line = of.lies_along() ? index / of.segments : index % of.lines;
    std::size_t const segment = of.lies_along() ? index % of.segments : index / of.lines;
    int lowest = bit_span::none, end = 0;
    segment_survey found{};
    for_each_value(line, segment, [&](int, bool present, factor const& x) {
      found.has_gap |= !present;
      found.has_special |= present && x.kind != special::none;
      lowest = is_zero(x.size) ? lowest : lesser(lowest, of.lowest(x));
      end = is_zero(x.size) ? end : greater(end, x.end);
    });
    found.bits.cover(lowest, end);
    surveys[line * of.segments + segment] = found;
    return found.has_special && !of.values.cells.floating ? errc::invalid_value : errc::none;
  }
};

/// For each line.
struct survey_lines : segments_ref {
  line_span* spans;

  /// The segments are dealt into so many hands. The median of their tops ignores up to three huge
  /// values, and with the margin it lies above all values of an ordinary line.
  static constexpr int hands = 8, margin = 3;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t line) const noexcept {
    bit_span all;
    int ends[hands] = {};
    constexpr int batch = 4 * hands;  // Loads in flight, since a matrix may have few lines.
    for (std::size_t first = 0; first < of.segments; first += batch) {
      bit_span loaded[batch];
      CROSSFOOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i < of.segments) loaded[i] = surveys[line * of.segments + first + i].bits;
      }
      CROSSFOOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        all.cover(loaded[i].lowest, loaded[i].end);
        ends[i % hands] = greater<int>(ends[i % hands], loaded[i].end);
      }
    }
    if (all.is_empty()) all = {0, 0};
    int median = 0;
    for (int const end : ends) {
      int lower = 0, others = 0;
      for (int const other : ends) (other < end ? lower : others) += other != 0;
      if (lower < others) median = greater(median, end);
    }
    spans[line] = {all, of.values.cells.floating ? lesser<int>(median + margin, all.end) : 0};
  }
};

/// The width that each of `count` segments needs to have no finite outlier.
struct sample_widths : segments_ref {
  std::size_t count;
  std::int16_t* widths;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;  // Its multiples follow no pattern.
    std::size_t const all = of.lines * of.segments;
    std::size_t const chosen = count == all ? index : multiply_add(index * golden, all)[1];
    bit_span const bits = surveys[chosen].bits;
    line_span const line = of.spans[chosen / of.segments];
    int const width =
        bits.end > line.usual_end ? bits.end - line.all.lowest : line.usual_end - bits.lowest;
    widths[index] = static_cast<std::int16_t>(bits.is_empty() ? 0 : width);
  }
};

/// For each segment, 1 if it is to be listed.
struct mark_segments : segments_ref {
  bool with_gaps;
  std::uint32_t* marks;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    segment_survey const found = surveys[index];
    int const base = of.base(index / of.segments);
    marks[index] = found.has_special || (with_gaps && found.has_gap) || found.bits.lowest < base ||
                   found.bits.end > base + of.width;
  }
};

/// For each segment. If it is listed, leaves its number in the `first` of its entry.
struct place_segments {
  std::uint32_t const* listed_before;
  listed_segment* entries;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    if (listed_before[index] != listed_before[index + 1])
      entries[listed_before[index]].first = index;
  }
};

/// For each entry. Also counts the outliers of each line.
struct list_segments : segments_ref {
  listed_segment* entries;
  line_span* spans;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    std::size_t const line = entries[index].first / of.segments;
    std::size_t const segment = entries[index].first % of.segments;
    int const base = of.base(line);
    listed_segment entry{segment * segment_length, 0, 0};
    std::uint32_t outliers = 0, large = 0;
    for_each_value(line, segment, [&](int place, bool present, factor const& x) {
      entry.gaps |= std::uint64_t{!present} << place;
      if (!present || !of.is_outlier(x, base)) return;
      entry.outliers |= std::uint64_t{1} << place;
      ++outliers;
      large += of.is_large(x, base) ? 1 : 0;
    });
    if (outliers != large) fetch_add(&spans[line].tiny, outliers - large);
    if (large != 0) fetch_add(&spans[line].large, large);
    entries[index] = entry;
  }
};

}  // namespace crossfoot::detail
