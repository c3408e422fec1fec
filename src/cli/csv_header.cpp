#include "cli/csv_header.hpp"

#include "cli/csv_blocks.hpp"
#include "cli/csv_shapes.hpp"
#include "cli/spelling.hpp"

#include <arrow/io/interfaces.h>

#include <algorithm>

namespace crossfoot::cli {
namespace {

/// A header begins within this many lines and bytes, unless `--header-line` names it.
constexpr line_number searched_lines = 1000;
constexpr std::size_t searched_bytes = std::size_t{1} << 20;
/// Quotes can make each line begin a row that runs on through all the others, so the search also
/// stops once it has parsed this much.
constexpr std::size_t max_parsed_bytes = 8 * max_row_bytes;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

arrow::csv::ParseOptions dialect_of(char delimiter) {
  auto dialect = arrow::csv::ParseOptions::Defaults();
  dialect.delimiter = delimiter;
  return dialect;
}

std::string_view after_first_line(std::string_view text) noexcept {
  text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return text;
}

/// The row that begins on a line, cut at one delimiter.
struct candidate {
  line_number line = 0;
  char delimiter = no_delimiter;
  std::string_view text;
  std::vector<std::string> cells;
  std::optional<header> columns;  ///< If it holds them.
  std::size_t named = 0;          ///< Cells that a flag names.
  std::size_t words = 0;          ///< Cells that are neither blank nor amounts.

  [[nodiscard]] bool has_amount() const {
    return is_amount(cells[columns->amount]) ||
           (columns->credit && is_amount(cells[*columns->credit]));
  }

  /// A title may hold a name too, and any row holds a position.
  [[nodiscard]] bool may_be_title() const {
    auto const filled =
        std::ranges::count_if(cells, [](auto const& cell) { return !cell.empty(); });
    return filled < 2 || cells[columns->amount].empty();
  }

  [[nodiscard]] auto merit() const noexcept { return std::pair{named, words}; }
};

/// How much of a file the search has.
enum class portion { start, most_allowed, all };

class header_search {
 public:
  explicit header_search(reading_options const& reading) : reading_{reading} {
    std::vector<std::string> typed = reading.by;
    typed.push_back(reading.amount);
    for (auto const& name : {reading.credit, reading.times, reading.order_by}) {
      if (name) typed.push_back(*name);
    }
    for (std::string const& name : typed) {
      if (!name.empty() && !position_in(trim(name))) wanted_.push_back(fold(name));
    }
  }

  /// Gives nothing if more of the file can be had, and might change the result.
  std::optional<candidate> run(std::string_view text, portion given) {
    bool const is_all = given != portion::start;
    is_cut_ = given == portion::most_allowed;
    parsed_bytes_ = 0;
    closest_.reset();
    endless_.reset();
    std::optional<candidate> title;
    std::string_view rest = text;
    line_number line = 0;
    for (; line + 1 < reading_.header_line.value_or(0) && !rest.empty(); ++line)
      rest = after_first_line(rest);
    for (; !rest.empty(); rest = after_first_line(rest), ++line) {
      if (trim(rest.substr(0, rest.find_first_of("\r\n"))).empty() &&
          reading_.header_line.value_or(0) == 0)
        continue;
      if (!reading_.header_line &&
          (line >= searched_lines || text.size() - rest.size() > searched_bytes ||
           parsed_bytes_ > max_parsed_bytes)) {
        if (title) return title;
        throw_failure(fmt::format(
            "; the search for the header ended at line {}, and takes at most {} lines and {} MiB",
            line, searched_lines, searched_bytes >> 20));
      }
      std::optional<candidate> found = try_line(rest, line);
      if (endless_ && !is_all) return {};
      if (!title && is_cut_ && rest.find_first_of("\r\n") == rest.npos)
        fail("line {}: {}", line + 1, unfinished(rest));
      if (reading_.header_line || (found && !found->may_be_title() && !found->has_amount())) {
        if (found) return found;
        throw_failure();
      }
      if (found && !title) title = found;
      if (found && found->has_amount()) return title;
      if (title && line > title->line + 20) return title;
    }
    if (rest.empty() && !is_all) return {};
    if (!title) throw_failure();
    return title;
  }

 private:
  [[nodiscard]] std::string unfinished(std::string_view row) const {
    if (!is_cut_ || row.size() > max_row_bytes) return endless_row(row);
    return fmt::format(
        "{} begins a row that goes past the first {} MiB, in which the header must end; look for a "
        "quote that is never closed",
        in_quotes(row.substr(0, row.find_first_of("\r\n"))), max_row_bytes >> 20);
  }

  /// `limit` ends the message, if the search gave up before the end of the text.
  [[noreturn]] void throw_failure(std::string_view limit = {}) const {
    if (endless_ && (!closest_ || closest_->line >= endless_->line)) {
      fail("line {}: {}", endless_->line + 1, endless_->problem);
    }
    try {
      if (closest_) static_cast<void>(header{closest_->cells, reading_});
    } catch (failure const& cause) {
      fail("{}{}", cause.what(), limit);
    }
    if (!limit.empty()) fail("no line names the columns{}; give --header-line", limit);
    if (is_cut_) {
      fail("the header must end in the first {} MiB; remove what comes before it",
           max_row_bytes >> 20);
    }
    if (reading_.header_line.value_or(0) > 0)
      fail("--header-line {} is past the end of the file", *reading_.header_line);
    fail("the file is empty; it needs a line that names its columns");
  }

  /// Of the delimiters that give the named columns, takes the one that gives the most cells.
  std::optional<candidate> try_line(std::string_view text, line_number line) {
    std::optional<candidate> best;
    std::optional<char> rival;
    for (char const delimiter :
         reading_.delimiter ? std::string_view{&*reading_.delimiter, 1} : usual_delimiters) {
      std::optional<candidate> row = cut_row(text, line, delimiter);
      if (!row) continue;
      if (!row->columns) {
        if (!closest_ || closest_->merit() < row->merit()) closest_ = std::move(row);
      } else if (!best || best->cells.size() < row->cells.size()) {
        best = std::move(row);
        rival.reset();
      } else if (best->cells.size() == row->cells.size() && best->cells.size() > 1) {
        rival = delimiter;
      }
    }
    if (best && rival && !best->has_amount()) {
      fail("line {}: both {} and {} could separate these columns; give --delimiter", line + 1,
           in_quotes({&best->delimiter, 1}), in_quotes({&*rival, 1}));
    }
    return best;
  }

  std::optional<candidate> cut_row(std::string_view text, line_number line, char delimiter) {
    csv_rows const parsed{text, line, dialect_of(delimiter), {}};
    parsed_bytes_ += parsed.text().empty() ? text.size() : parsed.text().size();
    if (parsed.text().empty()) {
      if (!endless_) endless_ = {line, {}, unfinished(text)};
      return {};
    }
    if (parsed.columns() > max_columns)
      fail("line {} has more than {} columns", line + 1, max_columns);
    candidate row;
    row.line = line;
    row.text = parsed.text();
    if (parsed.columns() > 1) row.delimiter = delimiter;
    for (std::string_view const cell : parsed.last_row()) {
      row.cells.emplace_back(reading_.header_line == 0U ? fmt::format("#{}", row.cells.size() + 1)
                                                        : trim(cell));
      if (row.cells.back().empty()) continue;
      row.named += std::ranges::count(wanted_, fold(cell));
      row.words += is_amount(cell) ? 0 : 1;
    }
    try {
      if (row.named >= wanted_.size() || reading_.opens) row.columns.emplace(row.cells, reading_);
    } catch (failure const&) {
      row.columns.reset();  // If no row does better, the closest one's failure is thrown.
    }
    return row;
  }

  reading_options const& reading_;
  std::vector<std::string> wanted_;
  std::optional<candidate> closest_;
  std::optional<fault> endless_;
  std::size_t parsed_bytes_ = 0;
  bool is_cut_ = false;  ///< The file goes on past the most that may be searched.
};

/// Titles are left out in silence, but no row that is filled in as a posting is.
std::optional<std::string> remark_on(std::string_view above, candidate const& found) {
  for (line_number line = 1; !above.empty(); above = after_first_line(above), ++line) {
    csv_rows const row{above, 0, dialect_of(found.delimiter), {}};
    if (row.text().empty() || row.columns() != found.cells.size()) continue;
    if (!is_amount(row.last_row()[found.columns->amount])) continue;
    return fmt::format("line {} has an amount, but is left out because the header is in line {}",
                       line, found.line + 1);
  }
  return {};
}

/// The delimiter in a first line such as `sep=;`, which Excel reads and some exports write.
std::optional<char> declared_delimiter(std::string_view text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
  if (line.size() != 5 || fold(line.substr(0, 4)) != "sep=") return {};
  return usual_delimiters.find(line[4]) == line.npos ? std::nullopt : std::optional{line[4]};
}

}  // namespace

csv_start find_header(arrow::io::InputStream& text, reading_options const& reading) {
  header_search search{reading};
  std::string start;
  for (std::size_t size = block_bytes / 4;; size = std::min(4 * size, max_row_bytes + 4)) {
    std::size_t const had = start.size();
    start.resize(size);
    start.resize(had + check(text.Read(static_cast<std::int64_t>(size - had), &start[had])));
    bool const ended = start.size() < size;
    if (ended && !start.empty() && !start.ends_with('\n')) start += '\n';
    std::string_view seen = start;
    if (seen.starts_with(byte_order_mark)) seen.remove_prefix(byte_order_mark.size());
    if (seen.ends_with('\r')) seen.remove_suffix(1);  // Its LF may be yet to come.
    std::optional<candidate> found = search.run(seen, ended                  ? portion::all
                                                      : size > max_row_bytes ? portion::most_allowed
                                                                             : portion::start);
    if (!found) continue;

    bool const by_position = position_in(trim(reading.amount)).has_value();
    if (!reading.header_line && by_position && found->named == 0 && found->has_amount()) {
      fail(
          "line {0} has an amount where the header should be; give --header-line {0} if it is the "
          "header, or --header-line 0 if there is none",
          found->line + 1);
    }
    // One column shows no delimiter, but one that is declared still bears on the decimal mark.
    char const declared = reading.delimiter.value_or(declared_delimiter(seen).value_or(','));
    if (found->delimiter == no_delimiter && declared != ',') found->delimiter = declared;
    if (reading.header_line == 0U) found->text = found->text.substr(0, 0);
    auto remark =
        reading.header_line ? std::nullopt : remark_on({seen.data(), found->text.data()}, *found);
    return {std::move(*found->columns), dialect_of(found->delimiter),
            found->line + count_line_ends(found->text),
            start.substr(found->text.data() + found->text.size() - start.data()),
            std::move(remark)};
  }
}

}  // namespace crossfoot::cli
