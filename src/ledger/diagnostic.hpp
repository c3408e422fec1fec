// What the reader has to say of a file. It gives facts and names the way out by an enumerator; the
// caller words that in its own terms, such as flags or keyword arguments.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

namespace crossfoot::ledger {

/// A line of CSV or a row of another format, counted from 0.
using line_number = std::uint64_t;

enum class level {
  note,     ///< Says what was done.
  warning,  ///< The figure may not be the one that the user wants.
  error     ///< There is no figure.
};

/// The member of `reading_options` that a finding is about.
enum class setting : std::uint8_t {
  none,
  amount,
  debit,
  credit,
  by,
  times,
  order_by,
  opening,
  opening_amount,
  encoding,
  header_line,
  input_scale,
  sign,
  currency,
  fill_down,
  where,
  lookup,
  running,
  sheet,
};

/// A way out that involves a setting. Any other is part of the cause.
enum class advice : std::uint8_t {
  none,
  name_a_column,
  pick_by_position,  ///< The detail is the position.
  name_opening_amount,
  give_encoding,
  give_header_line,
  say_if_header,  ///< The detail is the line.
  give_delimiter,
  give_decimal_mark,
  follow_given_mark,  ///< The detail is the name of the mark.
  skip_or_count_totals,
  group_currencies_apart,
  give_input_scale,
  choose_rounding,
  round_lines,
  round_input,
  give_day_order,
  give_year_order,
  follow_given_order,
  write_as_date,
  fill_order_cell,
  give_sign,  ///< The detail is the column.
  give_plus,
  leave_out_sign,
  give_signed,
  give_fill_down,  ///< The detail is the column.
  give_sheet,
  exclude_first,
  exclude_row,
  exclude_blanks,
  fill_or_exclude,
  count_totals,
  count_but_totals,
};

struct finding {
  std::string cause;  ///< In the file's own terms. With a `subject`, it goes on from its name.
  advice way_out = advice::none;
  std::string detail{};
  setting subject = setting::none;
};

struct place {
  line_number line;
  std::string_view unit = "line";       ///< What the file's format calls a line.
  std::optional<std::string> column{};  ///< Nothing if the whole row is meant.
};

struct diagnostic {
  level severity;
  finding what;
  std::optional<place> where{};
  std::string file{};
  std::optional<finding> doubt{};  ///< Something else that may be the real cause.
};

/// Bad input or usage. Its texts may hold any bytes.
class refusal : public std::exception {
 public:
  explicit refusal(finding what, std::optional<place> where = {})
      : found{level::error, std::move(what), std::move(where)} {}

  [[nodiscard]] char const* what() const noexcept override { return found.what.cause.c_str(); }

  diagnostic found;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw refusal{{fmt::format(format, std::forward<Arguments>(arguments)...)}};
}

template <class... Arguments>
[[noreturn]] void fail(advice way_out, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw refusal{{fmt::format(format, std::forward<Arguments>(arguments)...), way_out}};
}

template <class... Arguments>
[[noreturn]] void fail(setting subject, advice way_out, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw refusal{{fmt::format(format, std::forward<Arguments>(arguments)...), way_out, {}, subject}};
}

/// Runs `step`, and makes whatever it throws for bad input a `refusal` that names the file.
template <class Step>
void naming_file(std::string const& file, Step step) {
  try {
    step();
  } catch (refusal& bad) {
    if (bad.found.file.empty()) bad.found.file = file;
    throw;
  } catch (std::bad_alloc const&) {
    throw;
  } catch (std::exception const& cause) {
    refusal bad{{cause.what()}};
    bad.found.file = file;
    throw std::move(bad);
  }
}

/// What is wrong with a row, before its place in the file is known.
struct fault {
  line_number line;                   ///< From the start of its part, until the audit has it.
  std::optional<std::size_t> column;  ///< Nothing if the whole row is at fault.
  finding what;
};

}  // namespace crossfoot::ledger
