#include "cli/header.hpp"

#include "cli/failure.hpp"
#include "cli/render.hpp"
#include "cli/text.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace crossfoot::cli {
namespace {

std::string list_names(std::vector<std::string> const& names) {
  constexpr std::size_t most_shown = 100;
  std::string list;
  for (std::size_t index = 0; index < std::min(names.size(), most_shown); ++index) {
    list += (index == 0 ? "" : ", ") + in_quotes(names[index]);
  }
  if (names.size() > most_shown) list += fmt::format(" and {} more", names.size() - most_shown);
  return list;
}

/// What to try when no name fits.
std::string_view advice(std::vector<std::string> const& names) {
  auto const any = [&](auto test) { return std::any_of(names.begin(), names.end(), test); };
  if (names.empty()) return "the file has no columns";
  if (any([](auto const& name) { return !is_utf8(name) || name.find('\0') != name.npos; })) {
    return "this is not UTF-8 text, so give its --encoding, such as cp1252 or utf-16";
  }
  return "name one of these; if they are not a CSV file's columns, give --header-line or "
         "--delimiter";
}

std::size_t find_column(std::vector<std::string> const& names, std::string_view flag,
                        std::string const& typed) {
  if (auto const position = position_in(trim(typed))) {
    if (*position >= 1 && *position <= names.size()) return *position - 1;
    fail("{} {} is not among the columns #1 to #{}: {}", flag, typed, names.size(),
         list_names(names));
  }
  std::string const wanted = fold(typed);
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (fold(names[index]) != wanted) continue;
    if (found) {
      fail("{0} {1} fits both column #{2} {3} and column #{4} {5}; pick one, as in {0} '#{2}'",
           flag, in_quotes(typed), *found + 1, in_quotes(names[*found]), index + 1,
           in_quotes(names[index]));
    }
    found = index;
  }
  if (found) return *found;
  fail("{} {} names no column; the columns are {}; {}", flag, in_quotes(typed), list_names(names),
       advice(names));
}

/// The columns that have any of these names. Positions count in the ledger, not in its opening
/// balances, where `total` heads a column with "#2" if that was typed.
std::vector<std::size_t> columns_named(std::vector<std::string> const& names,
                                       std::vector<std::string> wanted) {
  for (std::string& name : wanted) name = fold(inert_text(name));
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::ranges::count(wanted, fold(inert_text(names[index]))) != 0) found.push_back(index);
  }
  return found;
}

std::size_t find_amount(std::vector<std::string> const& names, reading_options const& reading) {
  if (!reading.opens)
    return find_column(names, reading.credit ? "--debit" : "--amount", reading.amount);
  if (!reading.amount.empty()) return find_column(names, "--opening-amount", reading.amount);
  std::vector<std::string> wanted = reading.opens->amount;
  wanted.insert(wanted.end(), {"sum", "balance"});
  auto const found = columns_named(names, wanted);
  if (found.size() == 1) return found.front();
  fail(
      "--opening needs one column with one of the names {}, but the columns are {}; "
      "name the one to read with --opening-amount",
      list_names(wanted), list_names(names));
}

std::size_t find_key(std::vector<std::string> const& names, reading_options const& reading,
                     std::size_t index) {
  if (!reading.opens) return find_column(names, "--by", reading.by[index]);
  auto const found = columns_named(names, {reading.opens->by[index], reading.by[index]});
  if (found.size() == 1) return found.front();
  fail("--opening needs one column named {}, as in --by, but the columns are {}",
       in_quotes(reading.opens->by[index]), list_names(names));
}

}  // namespace

std::optional<std::size_t> position_in(std::string_view name) noexcept {
  if (!name.starts_with('#')) return {};
  std::size_t position = 0;
  auto const [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), position);
  if (error != std::errc{} || end != name.data() + name.size()) return {};
  return position;
}

header::header(std::vector<std::string> column_names, reading_options const& reading)
    : names{std::move(column_names)}, amount{find_amount(names, reading)} {
  if (reading.credit) credit = find_column(names, "--credit", *reading.credit);
  if (credit == amount)
    fail("--debit and --credit both name the column {}", in_quotes(names[amount]));
  if (reading.times) rate = find_column(names, "--times", *reading.times);
  if (reading.order_by) order = find_column(names, "--order-by", *reading.order_by);
  holds_sums = reading.opens && names[amount] == "sum";
  for (std::size_t index = 0; index < reading.by.size(); ++index) {
    std::size_t const key = find_key(names, reading, index);
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) {
      fail("--by names the column {} twice; name it once", in_quotes(names[key]));
    }
    keys.push_back(key);
  }
}

std::vector<std::size_t> header::used() const {
  std::set<std::size_t> columns{keys.begin(), keys.end()};
  for (auto const& column : {std::optional{amount}, credit, rate, order}) {
    if (column) columns.insert(*column);
  }
  return {columns.begin(), columns.end()};
}

}  // namespace crossfoot::cli
