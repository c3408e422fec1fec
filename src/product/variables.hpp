// The columns of a matrix as the variables of covariances.
#pragma once

#include "product/operand.hpp"
#include "product/pair_jobs.hpp"

namespace crossfoot::detail {

class variable_set {
 public:
  /// Throws for an invalid value, and as `policy` asks. `name` starts the message.
  variable_set(backend& on, char const* name, matrix_view const& values, missing policy,
               bool correlation);

  [[nodiscard]] product_operand& operand() noexcept { return operand_; }

  /// Of each column, over the rows in which it has no gap.
  [[nodiscard]] variable_moments const* moments() const noexcept { return moments_.get(); }

  /// Of each column. They are made at the first call, which comes after the operand's `set_width`.
  [[nodiscard]] variable_estimate const* estimates(pair_output const& out);

 private:
  backend& on_;
  bool correlation_;
  line_source source_;
  product_operand operand_;
  buffer_of<variable_moments> moments_;
  buffer_of<variable_estimate> estimates_;
};

}  // namespace crossfoot::detail
