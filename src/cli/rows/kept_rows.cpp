#include "cli/rows/kept_rows.hpp"

#include "cli/output/sheet.hpp"
#include "ledger/io/arrow_status.hpp"

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/compute/cast.h>

#include <map>

namespace crossfoot::cli {
namespace {

template <class Change>
row_batch with_each_column(row_batch batch, Change change) {
  for (auto* const columns : {&batch.keys, &batch.cells}) {
    for (auto& column : *columns) column = change(*column);
  }
  batch.amounts = change(*batch.amounts);
  if (batch.order) batch.order = change(*batch.order);
  return batch;
}

/// A batch before its place in the file is known.
struct placed_batch {
  /// Counted from the start of its part.
  [[nodiscard]] line_number line(std::int64_t row) const {
    return lines.empty() ? first + row : lines[row];
  }

  row_batch rows;
  std::size_t part;
  line_number first;
  std::vector<line_number> lines;  ///< Empty if they follow one another.
};

std::optional<placed_batch> copy_batch(postings const& batch, bool keeps_amountless) {
  row_batch rows{{},
                 arrow::MakeArray(batch.amounts),
                 batch.order ? arrow::MakeArray(batch.order) : nullptr,
                 {},
                 batch.are_openings};
  for (auto const& cells : batch.cells) rows.cells.push_back(arrow::MakeArray(cells));
  for (auto const& keys : batch.keys) {
    auto const text = arrow::MakeArray(to_text_array(*arrow::MakeArray(keys)));
    // Most keys are their cells as they stand, and need no memory of their own.
    auto const same =
        std::ranges::find_if(rows.cells, [&](auto const& cells) { return cells->Equals(*text); });
    rows.keys.push_back(same == rows.cells.end() ? text : *same);
  }

  std::vector<std::int64_t> kept;
  std::vector<line_number> lines;
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    if (batch.is_left_out(row) || (!keeps_amountless && rows.amounts->IsNull(row))) continue;
    kept.push_back(row);
    lines.push_back(batch.lines[row]);
  }
  if (kept.empty()) return {};
  auto const is_amounts = [&](auto const& cells) { return cells == batch.amounts; };
  if (std::ssize(kept) != rows.size()) {
    rows = rows.taken(*integer_array(std::move(kept)));
  } else if (std::ranges::none_of(batch.cells, is_amounts)) {
    rows.amounts = check(arrow::Concatenate({rows.amounts}));  // The reader has only lent them.
  }
  line_number const first = lines.front();
  if (lines.back() - first + 1 == lines.size()) lines = std::vector<line_number>{};
  return placed_batch{std::move(rows), batch.part, first, std::move(lines)};
}

/// Rows that the reader held back lie among those of other batches, which are cut for them.
std::vector<row_batch> in_file_order(std::span<std::vector<placed_batch> const> threads,
                                     std::span<line_number const> first_lines) {
  auto const line_of = [&](placed_batch const& batch, std::int64_t row) {
    return first_lines[batch.part] + batch.line(row);
  };
  std::multimap<line_number, std::pair<placed_batch const*, std::int64_t>>
      next;  // A batch, and its next row.
  for (auto const& batches : threads) {
    for (placed_batch const& batch : batches) next.insert({line_of(batch, 0), {&batch, 0}});
  }
  std::vector<row_batch> ordered;
  while (!next.empty()) {
    auto const [batch, first] = next.extract(next.begin()).mapped();
    std::int64_t end = batch->rows.size();
    if (!next.empty() && line_of(*batch, end - 1) > next.begin()->first) {
      for (end = first + 1; line_of(*batch, end) <= next.begin()->first;) ++end;
      next.insert({line_of(*batch, end), {batch, end}});
    }
    ordered.push_back(
        with_each_column(batch->rows, [first = first, end](arrow::Array const& column) {
          return column.Slice(first, end - first);
        }));
  }
  return ordered;
}

/// A result has the largest scale of its batches. The file's finest amount may lie in a block that
/// the conditions have left out altogether, so one batch must stand in for it.
void raise_scale(row_batch& batch, int decimals) {
  if (batch.amounts->type_id() != arrow::Type::DECIMAL128 ||
      scale_of(*batch.amounts->type()) >= decimals) {
    return;
  }
  batch.amounts = check(arrow::compute::Cast(
      *batch.amounts, arrow::decimal128(arrow::Decimal128Type::kMaxPrecision, decimals)));
}

}  // namespace

std::int64_t row_batch::size() const noexcept { return amounts->length(); }

row_batch row_batch::taken(arrow::Array const& rows) const {
  return with_each_column(*this, [&](arrow::Array const& column) { return take(column, rows); });
}

arrow::ArrayDataVector row_batch::key_data() const {
  arrow::ArrayDataVector data;
  for (auto const& column : keys) data.push_back(column->data());
  return data;
}

kept_file keep_rows(options const& chosen, ledger_run& run, std::string const& file,
                    std::function<void(std::size_t thread, row_batch const&)> const& observe) {
  reader source = run.open(chosen.reading, file);
  std::vector<std::vector<placed_batch>> batches(static_cast<std::size_t>(thread_count(chosen)));
  std::vector<postings_sink> sinks;
  for (std::size_t thread = 0; thread < batches.size(); ++thread) {
    sinks.emplace_back([&, thread](postings const& batch) {
      auto kept = copy_batch(batch, chosen.action == subcommand::balance);
      if (!kept) return;
      if (observe) observe(thread, kept->rows);
      batches[thread].push_back(std::move(*kept));
    });
  }
  summary const found = run.read(source, sinks);
  std::vector<row_batch> ordered = in_file_order(batches, found.first_lines);
  if (!ordered.empty()) raise_scale(ordered.back(), found.decimals);
  return {file, source.about().layout, found.is_newest_first, found.has_summary,
          std::move(ordered)};
}

}  // namespace crossfoot::cli
