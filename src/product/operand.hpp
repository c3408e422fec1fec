// One side of a matrix product: its lines, their windows and their outliers.
#pragma once

#include "matrix/line_pass.hpp"
#include "product/survey_jobs.hpp"

namespace crossfoot::detail {

class product_operand {
 public:
  /// Reads every value, and throws for an invalid one. `source` outlives this. The gaps are listed
  /// in full only `with_gaps`.
  product_operand(backend& on, line_source const& source, missing policy, bool with_gaps);

  /// The narrowest windows that leave few outliers.
  [[nodiscard]] int wanted_width() const noexcept { return wanted_width_; }

  /// Lists the values that are outside windows of this width. After it, `ref` is whole.
  void set_width(int width);

  [[nodiscard]] operand_ref const& ref() const noexcept { return ref_; }

 private:
  [[nodiscard]] int sample_width() const;

  backend& on_;
  bool with_gaps_;
  operand_ref ref_;
  int wanted_width_ = 0;
  buffer_of<segment_survey> surveys_;
  buffer_of<line_span> spans_;
  buffer_of<std::uint32_t> listed_before_;
  buffer_of<listed_segment> listed_;
};

/// Throws if a matrix has too many cells to be multiplied.
void require_product_size(char const* operation, std::size_t rows, std::size_t columns);

}  // namespace crossfoot::detail
