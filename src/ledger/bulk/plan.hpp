// What a bulk parser must know of a file, and which files suit one.
#pragma once

#include "ledger/bulk/jobs.hpp"
#include "ledger/footing/survey.hpp"
#include "ledger/rules/context.hpp"

namespace crossfoot::ledger {

struct bulk_plan {
  /// Nothing if a rule needs the text of every row, or that of an amount.
  [[nodiscard]] static std::optional<bulk_plan> of(file_context const& context);

  std::vector<column_use> uses;  ///< For each column of the file.
  std::size_t amount_columns = 0;
  std::size_t text_columns = 0;
  std::optional<survey_limits> limits;  ///< Unless total rows count as postings.

  // These follow the size of a block, so that tests reach their edges with small files.
  std::size_t stretch_bytes = 0;  ///< What goes to the device at a time.
  std::size_t slice_lines = 0;    ///< What one odd line sends back to the host's parser.
  std::size_t batch_lines = 0;    ///< The most parsed lines that the rules get at a time.
  std::size_t block_bytes = 0;    ///< About the most text that they get at a time.
};

}  // namespace crossfoot::ledger
