#include "cli/render.hpp"

#include "cli/amounts.hpp"
#include "cli/failure.hpp"
#include "cli/text.hpp"

#include <algorithm>
#include <set>

namespace crossfoot::cli {
namespace {

std::size_t row_count(sheet const& columns) noexcept { return columns.front().cells.size(); }

/// One column of the table, from its heading down, padded to one width. `foot` follows a rule.
std::vector<std::string> lay_out(sheet_column const& column,
                                 std::optional<std::string> const& foot) {
  bool const is_key = column.role == column_role::key;
  std::vector<std::string> lines{printable(column.name), ""};
  for (auto const& cell : column.cells) {
    lines.push_back(!cell ? (is_key ? "(blank)" : "") : is_key ? printable(*cell) : *cell);
  }
  if (foot) lines.insert(lines.end(), {"", *foot});

  // One long key should not push every row's figures off the screen.
  constexpr std::size_t max_key_width = 100;
  std::size_t width = 0;
  for (std::string const& line : lines) width = std::max(width, display_width(line));
  if (is_key) width = std::min(width, max_key_width);
  lines[1].assign(width, '-');
  if (foot) lines[lines.size() - 2] = lines[1];
  for (std::string& line : lines) {
    line.insert(is_key ? line.size() : 0, width - std::min(width, display_width(line)), ' ');
  }
  return lines;
}

/// Tabs and line ends stay, since they are part of the key and harm no terminal.
std::string csv_cell(std::string_view text) {
  bool const is_formula = text.find_first_of("=+-@\t\r") == 0 && !is_amount(text);
  std::string cell = is_formula ? "'" : "";
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t stop = std::min(rest.find_first_of("\t\n\""), rest.size());
    if (stop > 0 && rest.substr(stop - 1).starts_with("\r\n")) --stop;
    cell += printable(rest.substr(0, stop));
    if (stop == rest.size()) break;
    cell.append(rest[stop] == '"' ? 2 : 1, rest[stop]);
    rest.remove_prefix(stop + 1);
  }
  // Spreadsheets may also split at a tab or a semicolon, which could start a formula.
  return cell.find_first_of(",;\t\n\"") == cell.npos ? cell : '"' + cell + '"';
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    std::string_view const before = text;
    char32_t const character = take_character(text);
    if (character == bad_byte || is_control(character)) {
      quoted += fmt::format("\\u{:04x}", character == bad_byte ? 0xfffd : std::uint32_t{character});
      continue;
    }
    if (character == '"' || character == '\\') quoted += '\\';
    quoted += before.substr(0, before.size() - text.size());
  }
  return quoted + '"';
}

}  // namespace

std::string render_table(sheet const& groups, std::optional<sheet> const& grand_total) {
  std::vector<std::vector<std::string>> columns;
  std::size_t figures = 0;
  for (sheet_column const& column : groups) {
    std::optional<std::string> foot;
    if (grand_total && column.role == column_role::key) {
      foot = columns.empty() ? "Total" : "";
    } else if (grand_total) {
      foot = (*grand_total)[figures++].cells.front().value_or("");
    }
    columns.push_back(lay_out(column, foot));
  }
  std::string out;
  for (std::size_t line = 0; line < columns.front().size(); ++line) {
    for (auto const& column : columns) {
      out += column[line];
      out += &column == &columns.back() ? "\n" : "  ";
    }
  }
  return out;
}

std::string render_csv(sheet const& groups) {
  std::string out;
  auto const put = [&](sheet_column const& column, std::string_view cell) {
    out += cell;
    out += &column == &groups.back() ? '\n' : ',';
  };
  for (sheet_column const& column : groups) put(column, csv_cell(column.name));
  for (std::size_t row = 0; row < row_count(groups); ++row) {
    for (sheet_column const& column : groups) {
      std::string const cell = column.cells[row].value_or("");
      put(column, column.role == column_role::key ? csv_cell(cell) : cell);
    }
  }
  return out;
}

std::string render_json(sheet const& groups) {
  std::set<std::string_view> names;
  for (sheet_column const& column : groups) {
    if (names.insert(column.name).second) continue;
    fail("JSON cannot hold two fields named {}; give --by that column's position, as in '#2'",
         in_quotes(column.name));
  }
  std::string out = "[";
  for (std::size_t row = 0; row < row_count(groups); ++row) {
    out += row == 0 ? "\n  {" : ",\n  {";
    for (sheet_column const& column : groups) {
      auto const& cell = column.cells[row];
      out += json_string(column.name) + ": ";
      out += !cell ? "null" : column.role == column_role::count ? *cell : json_string(*cell);
      out += &column == &groups.back() ? "}" : ", ";
    }
  }
  return out + "\n]\n";
}

}  // namespace crossfoot::cli
