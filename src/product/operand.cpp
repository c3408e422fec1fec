#include "product/operand.hpp"

#include "product/moduli.hpp"

#include <algorithm>
#include <cassert>

namespace crossfoot::detail {

void require_product_size(char const* operation, std::size_t rows, std::size_t columns) {
  // Segments are counted in 32 bits. A line of one value has a whole segment.
  if (uint128{rows} * columns >> 37 != 0 || (rows | columns) >> max_length_bits != 0) {
    throw_bad_argument(operation, "a matrix of " + std::to_string(rows) + " by " +
                                      std::to_string(columns) +
                                      " is too large; the limits are 2^31 a side and 2^37 cells");
  }
}

product_operand::product_operand(backend& on, line_source const& source, missing policy,
                                 bool with_gaps)
    : on_{on},
      with_gaps_{with_gaps},
      ref_{source.from(0), source.lines(), source.length(),
           divide_up(source.length(), segment_length),
           policy == missing::skip && source.from(0).cells.floating},
      // Jobs read the padding too, which compute-sanitizer would report.
      surveys_{on.make_filled<segment_survey>(ref_.lines * ref_.segments)},
      spans_{on.make<line_span>(ref_.lines)} {
  assert(ref_.values.width == ref_.lines);
  ref_.spans = spans_.get();
  segments_ref const segments{ref_, surveys_.get()};
  if (on.run(survey_segments{segments}, ref_.lines * ref_.segments)) source.require_valid();
  on.run(survey_lines{segments, spans_.get()}, ref_.lines);
  wanted_width_ = on.tuned.window_bits != 0 ? on.tuned.window_bits : sample_width();
}

int product_operand::sample_width() const {
  std::size_t const count =
      std::min(ref_.lines * ref_.segments, on_.tuned.samples_or(tune::width_samples));
  if (count == 0) return 0;
  auto const found = on_.make<std::int16_t>(count);
  on_.run(sample_widths{{ref_, surveys_.get()}, count, found.get()}, count);
  std::vector<std::int16_t> widths(count);
  on_.copy_out(widths.data(), found.get(), count * sizeof widths[0]);
  std::size_t const rarity =
      on_.is_host() || ref_.values.cells.floating ? tune::outlier_rarity : tune::gpu_large_rarity;
  auto const widest = widths.end() - 1 - static_cast<std::ptrdiff_t>(count / rarity);
  std::ranges::nth_element(widths, widest);
  return std::min<int>(*widest, max_factor_bits);
}

void product_operand::set_width(int width) {
  assert(width <= max_factor_bits);
  ref_.width = width;
  std::size_t const segments = ref_.lines * ref_.segments;
  listed_before_ = on_.make_filled<std::uint32_t>(segments + 1);
  on_.run(mark_segments{{ref_, surveys_.get()}, with_gaps_, listed_before_.get()}, segments);
  on_.exclusive_sums(listed_before_.get(), segments + 1);
  ref_.listed_before = listed_before_.get();
  std::size_t const entries = on_.fetch(listed_before_.get() + segments);
  listed_ = on_.make<listed_segment>(entries);
  ref_.listed = listed_.get();
  on_.run(place_segments{listed_before_.get(), listed_.get()}, segments);
  on_.run(list_segments{{ref_, surveys_.get()}, listed_.get(), spans_.get()}, entries);
}

}  // namespace crossfoot::detail
