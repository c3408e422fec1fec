#include "cli/csv_checks.hpp"

#include "cli/amounts.hpp"
#include "cli/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace crossfoot::cli {
namespace {

/// Whether a tall cell, read as if its opening quote were a slip, has an amount where one belongs.
bool has_swallowed_rows(tall_cell const& cell, header const& columns, char delimiter) {
  std::size_t column = cell.column;
  bool has_amount = false;
  for (std::string_view rest = cell.text;;) {
    std::array const stops{delimiter, '\r', '\n'};
    std::size_t const stop = rest.find_first_of(stops.data(), 0, stops.size());
    has_amount = has_amount || (column == columns.amount && is_amount(rest.substr(0, stop)));
    if (stop == rest.npos) return has_amount && column == cell.column;
    if (rest[stop] == delimiter) {
      ++column;
    } else {
      if (has_amount && column + 1 >= columns.names.size()) return true;
      column = 0;
      has_amount = false;
    }
    rest.remove_prefix(stop + 1);
  }
}

constexpr std::array<std::string_view, 13> total_words{
    "total",     "totals",    "totaal",      "totale", "totaux", "subtotal",   "sub-total",
    "sub total", "subtotaal", "grand total", "summe",  "gesamt", "gesamtsumme"};

constexpr char lower(char byte) noexcept { return static_cast<char>(byte | 0x20); }

/// The first two bytes of any cell that may begin with a total word, white space included. Nearly
/// every cell of a file is ruled out by this table alone.
constexpr auto label_starts = [] {
  std::array<std::array<bool, 256>, 256> starts{};
  for (std::string_view const word : total_words) starts[word[0]][word[1]] = true;
  starts[' '].fill(true);
  return starts;
}();

bool may_be_label(std::string_view cell) noexcept {
  return cell.size() >= 5 && label_starts[static_cast<unsigned char>(lower(cell[0]))]
                                         [static_cast<unsigned char>(lower(cell[1]))];
}

enum class label { none, prefix, whole };

/// "Total:" is a whole label, and "Total for March" has one as its prefix.
label label_of(std::string_view cell) noexcept {
  std::string_view const text = trim(cell);
  label found = label::none;
  for (std::string_view const word : total_words) {
    auto const same = [](char letter, char byte) { return letter == lower(byte); };
    if (text.size() < word.size() || !std::equal(word.begin(), word.end(), text.begin(), same)) {
      continue;
    }
    std::string_view const rest = trim(text.substr(word.size()));
    if (rest.empty() || rest == ":") return label::whole;
    if (text[word.size()] == ' ' || text[word.size()] == ':') found = label::prefix;
  }
  return found;
}

/// The cells of a row, but for its amount.
struct row_profile {
  std::size_t blanks = 0;
  std::size_t numbers = 0;
  std::size_t words = 0;  ///< Cells of text that is no label.
  std::size_t blank_keys = 0;
  bool blank_lead = false;  ///< The first cell, where a posting has its date or account.
  label best = label::none;

  void add(std::string_view cell, bool is_lead, bool is_key) noexcept {
    if (trim(cell).empty()) {
      ++blanks;
      blank_keys += is_key ? 1 : 0;
      blank_lead = blank_lead || is_lead;
    } else if (label const found = label_of(cell); found != label::none) {
      best = std::max(best, found);
    } else {
      ++(is_amount(cell) ? numbers : words);
    }
  }

  [[nodiscard]] bool is_total(std::size_t keys) const noexcept {
    if (best == label::whole) return true;
    if (words > 0) return false;
    if (best == label::prefix) return blank_lead || blank_keys > 0 || blanks >= 2;
    return blank_lead && blank_keys == keys && (blanks >= 2 || numbers == 0);
  }
};

std::size_t lead_column(header const& columns) noexcept { return columns.amount == 0 ? 1 : 0; }

/// Every row that `is_total` could hold for, and few others.
std::vector<std::size_t> find_suspects(csv_rows const& rows, header const& columns) {
  std::vector<std::size_t> suspects;
  for (std::size_t column = 0; column < rows.columns(); ++column) {
    if (column == columns.amount) continue;
    bool const is_lead = column == lead_column(columns);
    rows.for_each_cell(column, [&](std::size_t row, std::string_view cell) {
      if ((is_lead && trim(cell).empty()) ||
          (may_be_label(cell) && label_of(cell) != label::none)) {
        suspects.push_back(row);
      }
    });
  }
  std::sort(suspects.begin(), suspects.end());
  suspects.erase(std::unique(suspects.begin(), suspects.end()), suspects.end());
  return suspects;
}

}  // namespace

void check_row_shapes(csv_rows const& rows, header const& columns, char delimiter,
                      part_report& report) {
  for (odd_row const& row : rows.odd_rows()) {
    if (trim(row.text).empty()) continue;
    bool const is_long = row.cells > columns.names.size();
    report.refuse({row.line,
                   {},
                   fmt::format("{} has {} cell{}, but the header has {}; {}", in_quotes(row.text),
                               row.cells, row.cells == 1 ? "" : "s", columns.names.size(),
                               is_long ? "put quotes around any cell that holds a comma"
                                       : "complete the row or remove it")});
    break;
  }
  for (tall_cell const& cell : rows.tall_cells()) {
    if (!has_swallowed_rows(cell, columns, delimiter)) continue;
    report.refuse({rows.line_of(cell.row, cell.column), columns.names[cell.column],
                   fmt::format("the quoted cell {} has swallowed the rows after it; close its "
                               "quote on this line",
                               in_quotes(cell.text))});
  }
}

std::vector<std::size_t> find_total_rows(csv_rows const& rows, header const& columns,
                                         std::span<std::string_view const> amounts) {
  std::vector<std::size_t> suspects = find_suspects(rows, columns);
  std::erase_if(suspects, [&](std::size_t row) { return trim(amounts[row]).empty(); });
  if (suspects.empty()) return {};

  std::vector<row_profile> profiles(suspects.size());
  std::vector<std::string_view> cells;
  for (std::size_t column = 0; column < rows.columns(); ++column) {
    if (column == columns.amount) continue;
    bool const is_key = std::count(columns.keys.begin(), columns.keys.end(), column) != 0;
    rows.gather(column, cells);
    for (std::size_t index = 0; index < suspects.size(); ++index) {
      profiles[index].add(cells[suspects[index]], column == lead_column(columns), is_key);
    }
  }
  std::vector<std::size_t> totals;
  for (std::size_t index = 0; index < suspects.size(); ++index) {
    if (profiles[index].is_total(columns.keys.size())) totals.push_back(suspects[index]);
  }
  return totals;
}

}  // namespace crossfoot::cli
