// A column of a ledger's amounts is read at the value of its digits, or refused at a named row,
// and the quick path for usual amounts changes neither.
//
// Input: a decimal mark, then a cell on each line.
#include "cli/amounts.hpp"
#include "cli/text.hpp"
#include "numbers.hpp"

#include <arrow/array/data.h>

namespace crossfoot::fuzz::amounts {

struct column_read {
  std::vector<int128> coefficients;  ///< Up to any bad cell.
  int scale;
  std::optional<cli::line_number> bad_line;

  friend bool operator==(column_read const&, column_read const&) = default;
};

column_read read(std::span<std::string_view const> cells, char mark, char const* floor) {
  cli::decimal_mark given{mark, false, {}};
  cli::amount_reader reader{cli::figure::amount, given, true};
  cli::part_report report{0};
  std::string const name = "amount";
  bool const is_whole =
      reader.read({name, cells, [](std::size_t row) { return row; }, floor}, report) != nullptr;
  column_read found{
      {reader.coefficients().begin(), reader.coefficients().end()}, reader.scale(), {}};
  if (report.first_fault) found.bad_line = report.first_fault->line;
  FUZZ_REQUIRE(is_whole == (found.coefficients.size() == cells.size()));
  // A column that outgrows 38 digits has no fault yet; the audit names its last landmark.
  FUZZ_REQUIRE(is_whole ? !found.bad_line
                        : found.coefficients.size() ==
                              (found.bad_line ? *found.bad_line : report.landmarks.back().line));
  return found;
}

bool is_short_and_plain(std::string_view cell, char mark) {
  return cell.size() <= 38 && read_number(cell).length == cell.size() &&
         cell.find_first_of(mark == '.' ? "eE" : "eE.") == cell.npos;
}

void check(input from) {
  char const mark = from.one_of({'.', ','});
  std::string_view const text = from.text();
  std::vector<std::string_view> const cells = split(text, "\n");
  column_read const column = read(cells, mark, text.data());
  FUZZ_REQUIRE(column == read(cells, mark, nullptr));
  FUZZ_REQUIRE(!column.bad_line || !is_short_and_plain(cells[*column.bad_line], mark));

  int decimals = 0;
  for (std::size_t row = 0; row < column.coefficients.size(); ++row) {
    bool const is_blank = cli::trim(cells[row]).empty();
    written_number const amount = is_blank ? written_number{} : read_amount(cells[row], mark);
    FUZZ_REQUIRE(is_blank || cli::is_amount(cells[row]));
    require_rounded({column.coefficients[row]}, amount.value() * test::unit_of(10, column.scale),
                    {10, column.scale, 38}, rounding::exact);
    decimals = std::max(decimals, -amount.exponent);
  }
  FUZZ_REQUIRE(column.scale == decimals);
}

}  // namespace crossfoot::fuzz::amounts

#ifndef CROSSFOOT_REPLAY
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  crossfoot::fuzz::amounts::check({data, size});
  return 0;
}
#endif
