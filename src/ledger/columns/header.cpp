#include "ledger/columns/header.hpp"

#include "ledger/cells/text.hpp"
#include "ledger/columns/lookups.hpp"
#include "ledger/diagnostic.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace crossfoot::ledger {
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

[[noreturn]] void refuse_name(std::vector<std::string> const& names, setting use,
                              std::string const& typed) {
  if (names.empty()) fail("the file has no columns");
  bool const is_text = std::ranges::all_of(
      names, [](auto const& name) { return is_utf8(name) && name.find('\0') == name.npos; });
  fail(use, is_text ? advice::name_a_column : advice::give_encoding,
       "{} names no column; the columns are {}{}", in_quotes(typed), list_names(names),
       is_text ? "" : "; this is not UTF-8 text");
}

/// The columns that have any of these names.
std::vector<std::size_t> columns_named(std::vector<std::string> const& names,
                                       std::vector<std::string> wanted) {
  for (std::string& name : wanted) name = fold(name);
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::ranges::count(wanted, fold(names[index])) != 0) found.push_back(index);
  }
  return found;
}

std::size_t find_column(std::vector<std::string> const& names, setting use,
                        std::string const& typed) {
  if (auto const position = position_in(trim(typed))) {
    if (*position >= 1 && *position <= names.size()) return *position - 1;
    fail(use, advice::none, "{} is not among the columns #1 to #{}: {}", typed, names.size(),
         list_names(names));
  }
  auto const found = columns_named(names, {typed});
  if (found.empty()) refuse_name(names, use, typed);
  if (found.size() == 1) return found.front();
  throw refusal{
      {fmt::format("{} fits both column #{} {} and column #{} {}", in_quotes(typed), found[0] + 1,
                   in_quotes(names[found[0]]), found[1] + 1, in_quotes(names[found[1]])),
       advice::pick_by_position, std::to_string(found[0] + 1), use}};
}

/// A lookup may call the key `date:month` by that name, or `month`, or `date`.
std::size_t find_lookup_key(std::vector<std::string> const& names, std::string const& typed) {
  if (auto const parts = period_in(typed); parts && columns_named(names, {typed}).empty()) {
    for (std::string const& name : {typed.substr(typed.rfind(':') + 1), parts->first}) {
      if (!columns_named(names, {name}).empty()) return find_column(names, setting::lookup, name);
    }
  }
  return find_column(names, setting::lookup, typed);
}

std::size_t find_amount(std::vector<std::string> const& names, reading_options const& reading) {
  if (reading.is_lookup) return find_lookup_key(names, reading.amount);
  if (!reading.opens) {
    return find_column(names, reading.credit ? setting::debit : setting::amount, reading.amount);
  }
  if (!reading.amount.empty()) return find_column(names, setting::opening_amount, reading.amount);
  auto const found = columns_named(names, reading.opens->amount);
  // A trial balance may show the period's sum beside the balance that it closes with.
  auto const closing = columns_named(names, {"closing"});
  bool const is_only_sum = found.size() == 1 && names[found.front()] == "sum";
  if (closing.size() == 1 && (found.empty() || is_only_sum)) return closing.front();
  if (found.size() == 1) return found.front();
  fail(setting::opening, advice::name_opening_amount,
       "needs one column with one of the names {}, \"closing\", but the columns are {}",
       list_names(reading.opens->amount), list_names(names));
}

/// Finds a column that may also be a period or belong to a lookup, and adds those to the header.
class column_finder {
 public:
  column_finder(header& layout, bool is_opening) noexcept
      : layout_{layout}, is_opening_{is_opening} {}

  std::size_t require(setting use, std::string const& typed) {
    if (auto const found = find(use, typed)) return *found;
    std::vector<std::string> names = layout_.names;
    for (header::join const& join : layout_.joins) {
      names.insert(names.end(), join.table->names.begin(), join.table->names.end());
    }
    refuse_name(names, use, period_in(typed) ? period_in(typed)->first : typed);
  }

  std::optional<std::size_t> find(setting use, std::string const& typed) {
    bool const is_position = !is_opening_ && position_in(trim(typed));
    bool const is_own = is_position || !columns_named(layout_.names, {typed}).empty();
    if (is_own && (is_position || is_opening_ || use == setting::lookup)) {
      return find_column(layout_.names, use, typed);
    }
    std::optional<derived_column> found;
    for (std::size_t join = 0; join < layout_.joins.size(); ++join) {
      lookup_table const& table = *layout_.joins[join].table;
      for (std::size_t const field : columns_named(table.names, {typed})) {
        if (is_own || found) {
          fail(use, advice::none, "{} fits a column of {} and another; rename one of them{}",
               in_quotes(typed), table.file,
               is_own ? ", or name the ledger's by its position, as in '#2'" : "");
        }
        found = {{}, join, field};
      }
    }
    if (is_own) return find_column(layout_.names, use, typed);
    if (auto const parts = found ? std::nullopt : period_in(typed)) {
      if (auto const dates = find(use, parts->first)) found = {parts->second, *dates};
    }
    return found ? std::optional{add(*found, typed)} : std::nullopt;
  }

 private:
  std::size_t add(derived_column const& wanted, std::string const& name) {
    auto const same = std::ranges::find_if(layout_.derived, [&](derived_column const& other) {
      return other.length == wanted.length && other.source == wanted.source &&
             other.field == wanted.field;
    });
    auto const column = layout_.names.size() + (same - layout_.derived.begin());
    if (same == layout_.derived.end()) {
      layout_.derived.push_back(wanted);
      layout_.all_names.push_back(name);
    }
    return column;
  }

  header& layout_;
  bool is_opening_;
};

/// A file of opening balances goes without the lookups and the conditions whose columns it lacks.
void find_joins_and_filters(header& layout, reading_options const& reading, column_finder& finder) {
  auto const find = [&](setting use, std::string const& typed) {
    return reading.opens ? finder.find(use, typed) : finder.require(use, typed);
  };
  for (lookup const& wanted : reading.lookups) {
    header::join join{wanted.table, {}};
    for (std::string const& key : wanted.keys) {
      if (auto const column = find(setting::lookup, key)) join.keys.push_back(*column);
    }
    if (join.keys.size() == wanted.keys.size()) layout.joins.push_back(std::move(join));
  }
  for (condition const& test : reading.where) {
    if (auto const column = find(setting::where, test.column)) {
      layout.filters.push_back({test, *column});
    }
  }
}

std::size_t find_key(header const& layout, reading_options const& reading, std::size_t index,
                     column_finder& finder) {
  if (reading.is_lookup) return find_lookup_key(layout.names, reading.by[index]);
  if (!reading.opens) return finder.require(setting::by, reading.by[index]);
  std::vector<std::string> const& spellings = reading.opens->by[index];
  auto const found = columns_named(layout.names, spellings);
  if (found.size() == 1) return found.front();
  if (auto const derived = found.empty() ? finder.find(setting::by, spellings[0]) : std::nullopt) {
    return *derived;
  }
  fail(setting::opening, advice::none,
       "needs one column named {}, as the ledger's key is, but the columns are {}",
       in_quotes(spellings.front()), list_names(layout.names));
}

}  // namespace

std::optional<std::size_t> position_in(std::string_view name) noexcept {
  if (!name.starts_with('#')) return {};
  std::size_t position = 0;
  auto const [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), position);
  if (error != std::errc{} || end != name.data() + name.size()) return {};
  return position;
}

std::optional<std::pair<std::string, period>> period_in(std::string const& name) {
  constexpr std::array<std::string_view, 4> lengths{"day", "month", "quarter", "year"};
  std::size_t const colon = name.rfind(':');
  if (colon == name.npos) return {};
  auto const found = std::ranges::find(lengths, fold(name.substr(colon + 1)));
  if (found == lengths.end()) return {};
  return std::pair{name.substr(0, colon), static_cast<period>(found - lengths.begin())};
}

header::header(std::vector<std::string> column_names, reading_options const& reading)
    : names{std::move(column_names)}, all_names{names}, amount{find_amount(names, reading)} {
  if (reading.credit) credit = find_column(names, setting::credit, *reading.credit);
  if (credit == amount) {
    fail(setting::credit, advice::none, "names the column {}, which holds the debits",
         in_quotes(names[amount]));
  }
  auto const beside_amounts = [&](setting use, std::string const& typed) {
    std::size_t const column = find_column(names, use, typed);
    if (!is_money(column)) return column;
    fail(use, advice::none, "names the column {}, which holds amounts", in_quotes(names[column]));
  };
  if (reading.sign) sign = beside_amounts(setting::sign, reading.sign->column);
  if (reading.running) running = beside_amounts(setting::running, *reading.running);
  for (std::string const& name : reading.fill_down) {
    filled_down.push_back(beside_amounts(setting::fill_down, name));
  }
  if (reading.order_by) order = find_column(names, setting::order_by, *reading.order_by);

  column_finder finder{*this, reading.opens.has_value()};
  find_joins_and_filters(*this, reading, finder);
  if (reading.times) rate = finder.require(setting::times, *reading.times);
  if (reading.currency) currency = finder.require(setting::currency, *reading.currency);
  for (std::size_t index = 0; index < reading.by.size(); ++index) {
    std::size_t const key = find_key(*this, reading, index, finder);
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) {
      fail(setting::by, advice::none, "names the column {} twice; name it once",
           in_quotes(all_names[key]));
    }
    keys.push_back(key);
  }

  holds_sums = reading.opens && (names[amount] == "sum" || names[amount] == "closing");
  // Subtotals need two keys before the amounts.
  if (names.back() == "subtotal" && amount >= 2 && used().back() + 1 < names.size() &&
      !reading.is_lookup && (reading.opens || reading.total_rows != total_row_choice::count)) {
    subtotal = names.size() - 1;
  }
}

std::vector<std::size_t> header::used() const {
  std::vector<std::size_t> const others = used_beside_money();
  std::set<std::size_t> columns{others.begin(), others.end()};
  for (std::size_t const column : money()) columns.insert(column);
  return {columns.begin(), columns.lower_bound(names.size())};
}

std::vector<std::size_t> header::used_beside_money() const {
  std::set<std::size_t> columns{keys.begin(), keys.end()};
  columns.insert(filled_down.begin(), filled_down.end());
  for (auto const& column : {rate, order, sign, currency, running, subtotal}) {
    if (column) columns.insert(*column);
  }
  for (std::size_t column = 1; subtotal && column < amount; ++column) columns.insert(column);
  for (filter const& one : filters) columns.insert(one.column);
  for (join const& one : joins) columns.insert(one.keys.begin(), one.keys.end());
  for (derived_column const& one : derived) {
    if (one.length) columns.insert(one.source);
  }
  return {columns.begin(), columns.lower_bound(names.size())};
}

}  // namespace crossfoot::ledger
