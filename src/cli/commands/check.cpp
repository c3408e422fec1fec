// crossfoot check
#include "cli/commands/commands.hpp"
#include "cli/in_order.hpp"
#include "cli/output/render.hpp"
#include "cli/totals/similar_keys.hpp"
#include "cli/totals/tally.hpp"
#include "ledger/io/arrow_status.hpp"

#include <crossfoot/number/parse.hpp>

#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>

namespace crossfoot::cli {
namespace {

/// A state of the query `like`, which has no keys, that has seen only `value`.
table::totals state_of(executor const& on, table::query const& like, arrow::Array const& value) {
  table::batch const rows = to_batch({value.data()}, {&like.outputs.front().column, 1});
  table::totals state{on, like, *rows.schema};
  state.add(*rows.schema, *rows.array);
  return state;
}

/// One row that holds the number of `--expect` exactly.
std::shared_ptr<arrow::Array> expected_decimal(std::string_view text) {
  detail::number_text const number = detail::scan_number(text.data(), text.data() + text.size());
  std::int64_t zeros = 0;
  while (zeros < number.digit_count() && number.digit(zeros) == 0) ++zeros;
  std::int64_t const scale = number.fraction_digits - number.exponent;
  if (number.digit_count() - zeros - std::min<std::int64_t>(scale, 0) > detail::max_digits ||
      scale > detail::max_scale(10)) {
    fail("--expect: {} has more than 38 digits or 76 decimals", in_quotes(text));
  }
  arrow::Decimal128 value;
  std::int32_t places = 0;
  check(arrow::Decimal128::FromString(text, &value, nullptr, &places));
  return check(arrow::MakeArrayFromScalar(
      arrow::Decimal128Scalar{value, arrow::decimal128(detail::max_digits, places)}, 1));
}

/// The sum, what was expected and their difference, with no row if they agree.
sheet compare_total(executor const& on, table::totals const& total, std::string_view text,
                    bool floats) {
  std::optional<table::totals> rounded;
  std::shared_ptr<arrow::Array> expected;
  if (floats) {
    // No decimal of a usable length equals an exact sum of floats, so both sides are rounded.
    auto const result = from_batch(total.result());
    auto const sum = result->column(result->num_columns() - 1);
    rounded = state_of(on, total.asked(), *sum);
    expected = check(arrow::compute::Cast(*arrow::MakeArray(to_array({&text, 1})), sum->type()));
  } else {
    expected = expected_decimal(text);
  }
  table::totals const& left = rounded ? *rounded : total;
  sheet gap = to_sheet(*from_batch(left.differences(state_of(on, total.asked(), *expected))), {});
  gap.columns[0].name = "sum";
  gap.columns[1].name = "expected";
  return gap;
}

/// It lives until the last row has been written.
struct checked_groups {
  explicit checked_groups(table::totals sums) : state{std::move(sums)} {}

  table::totals state;
  result_in_pieces result{state};
};

/// Has the first piece with a row, if there is any, and makes the later ones as they are written.
sheet nonzero_groups(std::shared_ptr<checked_groups const> const& all, options const& chosen) {
  std::atomic<bool> is_found = false;
  std::size_t next = 0;
  sheet listed;
  in_order(
      all->result.count(), thread_count(chosen),
      [&](std::size_t piece) {
        return is_found ? nullptr : from_batch(all->result.nonzero_rows(piece));
      },
      [&](std::shared_ptr<arrow::RecordBatch> const& rows) {
        if (is_found) return;
        listed = to_sheet(*rows, chosen.reading.by);
        is_found = rows->num_rows() != 0;
        ++next;
      });
  listed.later_parts = all->result.count() - next;
  listed.make_part = [all, next](std::size_t part) {
    return from_batch(all->result.nonzero_rows(next + part))->columns();
  };
  return listed;
}

}  // namespace

outcome list_rows(sheet rows, options const& chosen, std::string_view agreement) {
  bool const agrees = rows.size() == 0;
  if (agrees && chosen.format == output_format::table)
    return {content_of(fmt::format("{}\n", agreement))};
  return {render(std::move(rows), chosen), {}, agrees};
}

void warn_of_floats(outcome const& done, ledger_run const& run) {
  if (done.agrees || !run.has_floats()) return;
  warn(
      "the amounts are binary floats, in which 0.1 + 0.2 - 0.3 is not zero; read them as decimals "
      "with --input-scale");
}

outcome run_check(options const& chosen) {
  // With a group for each journal, glibc would keep every table that a thread has outgrown.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  devices const used = choose_devices(chosen);
  executor const& on = used.adder;
  ledger_run run{chosen, used.parser};
  auto const all =
      std::make_shared<checked_groups const>(read_tallies(chosen, on, run).first.state);
  std::uint64_t const rows = run.count_rows(chosen.reading);
  run.conclude();
  std::vector<std::string> const& by = chosen.reading.by;
  note_similar_keys(chosen, all->result.count(),
                    [&](std::size_t piece) { return from_batch(all->result.keys(piece)); });
  note("checked {} in {}", counted(rows, "row"),
       counted(by.empty() ? 1 : all->result.groups(), "group"));

  std::optional<sheet> gap;
  if (chosen.expected) {
    std::string_view const expected = trim(*chosen.expected);
    gap = compare_total(on, by_first_keys(all->state, 0), expected, run.has_floats());
    if (by.empty())
      return list_rows(*gap, chosen, fmt::format("The total is {}, as expected.", expected));
  }
  outcome done = list_rows(nonzero_groups(all, chosen), chosen,
                           by.empty() ? "The total is zero." : "Every group nets to zero.");
  warn_of_floats(done, run);
  if (gap && gap->size() != 0) {
    auto const figure = [&](std::size_t column) { return text_of(*gap->parts.front()[column], 0); };
    note("the grand total is {}, not the expected {}; the difference is {}", figure(0), figure(1),
         figure(2));
    done.agrees = false;
  }
  return done;
}

}  // namespace crossfoot::cli
