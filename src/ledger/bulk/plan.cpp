#include "ledger/bulk/plan.hpp"

#include <cmath>

namespace crossfoot::ledger {
namespace {

/// 4 MiB with the usual block. On 16 cores, 16 GB took 1.15 s so, and 1.33 to 1.44 s in stretches
/// of 8 MiB, which are slower both to pin and to read into.
constexpr std::size_t blocks_in_stretch = 16;
/// A longer stretch could hold a row that is too long, and hide it.
constexpr std::size_t most_stretch_bytes = std::size_t{16} << 20;

/// 32,768 lines with the usual block, whose amounts stay in a core's cache.
constexpr std::size_t slices_in_batch = 64;

}  // namespace

std::optional<bulk_plan> bulk_plan::of(file_context const& context) {
  header const& layout = context.layout;
  if (context.about.format != file_format::csv || !context.reading.suits_bulk() ||
      layout.subtotal || layout.credit == layout.amount) {
    return {};
  }
  bulk_plan plan;
  plan.uses.resize(layout.names.size());
  for (std::size_t const column : layout.money()) {
    plan.uses[column] = {column_use::kind::amount,
                         static_cast<std::uint32_t>(plan.amount_columns++)};
  }
  std::vector<std::size_t> texts = layout.used_beside_money();
  if (context.sample.code_column) texts.push_back(*context.sample.code_column);
  for (std::size_t const column : texts) {
    if (layout.is_money(column)) return {};
    if (plan.uses[column].read_as != column_use::kind::unread) continue;
    plan.uses[column] = {column_use::kind::text, static_cast<std::uint32_t>(plan.text_columns++)};
  }
  if (context.total_rows != total_row_choice::count)
    plan.limits = limits_of_survey(layout, context.sample.usual_cells);

  plan.block_bytes = context.reading.block_bytes;
  plan.stretch_bytes = std::min(blocks_in_stretch * plan.block_bytes, most_stretch_bytes);
  // 512 with the usual block. The host reads them in about the time that a batch's overhead takes.
  plan.slice_lines = static_cast<std::size_t>(std::sqrt(static_cast<double>(plan.block_bytes)));
  plan.batch_lines = slices_in_batch * plan.slice_lines;
  return plan;
}

}  // namespace crossfoot::ledger
