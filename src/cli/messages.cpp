#include "cli/messages.hpp"

#include <cstdio>

namespace crossfoot::cli {
namespace {

bool warned = false;

std::string_view flag_of(setting subject) noexcept {
  // clang-format off
  switch (subject) {
    case setting::none:           return "";
    case setting::amount:         return "--amount";
    case setting::debit:          return "--debit";
    case setting::credit:         return "--credit";
    case setting::by:             return "--by";
    case setting::times:          return "--times";
    case setting::order_by:       return "--order-by";
    case setting::opening:        return "--opening";
    case setting::opening_amount: return "--opening-amount";
    case setting::encoding:       return "--encoding";
    case setting::header_line:    return "--header-line";
    case setting::input_scale:    return "--input-scale";
    case setting::sign:           return "--sign";
    case setting::currency:       return "--currency";
    case setting::fill_down:      return "--fill-down";
    case setting::where:          return "--where";
    case setting::lookup:         return "--lookup";
    case setting::running:        return "--running";
    case setting::sheet:          return "--sheet";
  }
  // clang-format on
  return "";
}

/// Goes on from a cause. {0} is the finding's detail, and {1} the flag of its subject.
std::string_view words_of(advice way_out) noexcept {
  switch (way_out) {
    case advice::none:
      return "";
    case advice::name_a_column:
      return "; name one of these; if they are not a CSV file's columns, give --header-line or "
             "--delimiter";
    case advice::pick_by_position:
      return "; pick one, as in {1} '#{0}'";
    case advice::name_opening_amount:
      return "; name the one to read with --opening-amount";
    case advice::give_encoding:
      return "; give the file's --encoding, such as cp1252 or utf-16";
    case advice::give_header_line:
      return " give --header-line";
    case advice::say_if_header:
      return "; give --header-line {0} if it is the header, or --header-line 0 if there is none";
    case advice::give_delimiter:
      return "; give --delimiter";
    case advice::give_decimal_mark:
      return "; give --decimal-mark '.' or --decimal-mark ','";
    case advice::follow_given_mark:
      return ", but --decimal-mark is a {0}; write the whole column one way";
    case advice::skip_or_count_totals:
      return "; leave such rows out with --total-rows skip, or add them with --total-rows count";
    case advice::group_currencies_apart:
      return "; keep the currencies apart with --by";
    case advice::give_input_scale:
      return "; give --input-scale to read floats as decimals";
    case advice::choose_rounding:
      return "; choose another --rounding";
    case advice::round_lines:
      return "; keep fewer decimals with --round-lines";
    case advice::round_input:
      return ", or round the amounts with --input-scale";
    case advice::give_day_order:
      return "; give --date-order dmy or mdy";
    case advice::give_year_order:
      return "; give --date-order dmy, mdy or ymd";
    case advice::follow_given_order:
      return " in the order of --date-order";
    case advice::write_as_date:
      return ", but --date-order asks for dates; write it with separators and a year, like "
             "31.01.2024, or leave out --date-order to sort numbers";
    case advice::fill_order_cell:
      return "; fill it in, or leave out --order-by";
    case advice::give_sign:
      return "; if that is their side, give --sign '{0}' and the marker to subtract with --minus; "
             "--by '{0}' totals each side apart";
    case advice::give_plus:
      return "; list each value under --minus or --plus, or leave its rows out with --where";
    case advice::leave_out_sign:
      return "; if the amounts carry their own signs, leave out --sign";
    case advice::give_signed:
      return "; if debits and credits carry their own signs, give --signed";
    case advice::give_fill_down:
      return "; to take the last value above each blank cell, give --fill-down '{0}'";
    case advice::give_sheet:
      return "; choose one with --sheet";
    case advice::exclude_row:
      return "; --where COL!=VALUE leaves out a row that is no posting";
    case advice::exclude_blanks:
      return "; leave them out with --where 'COL!=', where COL is a column that only they leave "
             "blank, or keep them with --total-rows count";
    case advice::fill_or_exclude:
      return "; give each the value above it with --fill-down COL, or leave them out with --where "
             "'COL!='";
    case advice::count_totals:
      return "; add them with --total-rows count";
    case advice::count_but_totals:
      return "; give --total-rows count, and leave out the true totals with --where COL!=VALUE";
    case advice::exclude_first:
      return "; correct them, or leave them out by name with --where COL!=VALUE";
  }
  return "";
}

std::string sentence_of(finding const& what) {
  std::string_view const flag = flag_of(what.subject);
  return fmt::format("{}{}{}{}", flag, flag.empty() ? "" : " ", what.cause,
                     fmt::format(fmt::runtime(words_of(what.way_out)), what.detail, flag));
}

}  // namespace

std::string to_message(diagnostic const& found) {
  std::string text = found.file.empty() ? "" : found.file + ": ";
  if (auto const& where = found.where) {
    text += fmt::format("{} {}{}: ", where->unit, where->line + 1,
                        where->column ? ", column " + in_quotes(*where->column) : "");
  }
  text += sentence_of(found.what);
  if (found.doubt) text += "; " + sentence_of(*found.doubt);
  return printable(text);
}

void say(diagnostic const& found) {
  bool const is_warning = found.severity == level::warning;
  warned = warned || is_warning;
  char const* const kind = is_warning ? "warning: " : found.severity == level::note ? "note: " : "";
  std::fprintf(stderr, "crossfoot: %s%s\n", kind, to_message(found).c_str());
}

bool has_warned() noexcept { return warned; }

}  // namespace crossfoot::cli
