// crossfoot total, and crossfoot merge, which prints the same.
#include "cli/commands/commands.hpp"
#include "cli/in_order.hpp"
#include "cli/opening.hpp"
#include "cli/output/render.hpp"
#include "cli/totals/query.hpp"
#include "cli/totals/similar_keys.hpp"
#include "cli/totals/state_file.hpp"
#include "cli/totals/subtotals.hpp"
#include "cli/totals/tally.hpp"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace crossfoot::cli {
namespace {

/// All of it is made before any is written, because a result may not fit.
sheet groups_sheet(options const& chosen, table::totals const& state) {
  result_in_pieces const result{state};
  sheet all;
  in_order(
      result.count(), thread_count(chosen),
      [&](std::size_t piece) {
        return statistics_of(result.rows(piece), chosen.reading.by.size(), chosen);
      },
      [&](std::shared_ptr<arrow::RecordBatch> const& rows) {
        if (all.parts.empty()) all.columns = to_sheet(*rows, chosen.reading.by).columns;
        all.parts.push_back(rows->columns());
      });
  return all;
}

sheet totals_sheet(options const& chosen, table::totals const& state, bool has_several_currencies) {
  std::vector<std::string> const& by = chosen.reading.by;
  sheet groups = chosen.subtotals && by.size() > 1 ? with_subtotals(state, chosen)
                                                   : groups_sheet(chosen, state);
  if (by.empty() ||
      (chosen.format != output_format::table && chosen.format != output_format::xlsx)) {
    return groups;
  }
  if (has_several_currencies) {
    note("there is no grand total, because the groups have different currency marks");
  } else {
    groups.set_grand_total(statistics_of(by_first_keys(state, 0).result(), 0, chosen)->columns());
  }
  return groups;
}

outcome conclude(options const& chosen, tally const& all, run_settings const& settings,
                 run_history history, currency_book const& currencies) {
  note_similar_keys(chosen, {keys_of(all.state)});
  history.currencies = {currencies.entries().begin(), currencies.entries().end()};
  try {
    return {render(totals_sheet(chosen, all.state, currencies.mixed() || history.codes.size() > 1),
                   chosen),
            chosen.save ? to_state_file(all.state, settings, history) : ""};
  } catch (error const& cause) {
    bool const has_scale = std::ranges::any_of(all.state.asked().outputs, [](auto const& wanted) {
      return wanted.what.scale.has_value();
    });
    std::string_view advice;
    if (cause.code() == errc::inexact) advice = " (--rounding, --scale)";
    if (cause.code() == errc::overflow && has_scale) advice = "; lower --scale";
    fail("{}: {}{}", all.name, cause.what(), advice);
  }
}

/// Gives keys of text the ledger's type, if all of them print the same in it. So the accounts of a
/// Parquet ledger keep their order beside opening balances in CSV.
void adopt_type(std::span<postings> opening, std::size_t key,
                std::shared_ptr<arrow::DataType> const& type) {
  if (holds_text(*type)) return;
  arrow::ArrayDataVector typed;
  for (postings const& batch : opening) {
    auto const text = arrow::MakeArray(batch.keys[key]);
    auto const cast = arrow::compute::Cast(*text, type);
    if (!cast.ok() || !arrow::MakeArray(to_text_array(**cast))->Equals(*text)) return;
    typed.push_back((*cast)->data());
  }
  for (std::size_t index = 0; index < opening.size(); ++index)
    opening[index].keys[key] = typed[index];
}

void add_opening(options const& chosen, executor const& on, header const& layout, ledger_run& run,
                 std::optional<tally>& all) {
  auto const known = keys_of(all->state);
  std::vector<postings> opening = read_opening(chosen, layout, *known, run);
  for (std::size_t key = 0; key < chosen.reading.by.size(); ++key) {
    adopt_type(opening, key, known->columns()[key]->type());
  }
  thread_states state{on, on, all->state.asked(), batch_names(chosen), 1};
  naming_file(*chosen.opening, [&] {
    for (postings const& batch : opening) state.add(0, batch_columns(batch, chosen, true));
  });
  if (auto sums = std::move(state).merged()) merge_tally(all, {std::move(*sums), *chosen.opening});
}

/// Subtotals join the groups that share their first key, whichever run saved them.
currency_book join_currencies(std::span<saved_currency const> saved, bool subtotals) {
  currency_book book;
  for (auto const& [keys, seen] : saved) {
    auto const first = book.admit(subtotals ? keys.substr(0, keys.find('\0') + 1) : keys, seen);
    if (!first) continue;
    fail("one total has the currency mark {} in {} and {} in {}; group them apart with --by{}",
         in_quotes(first->mark), first->where, in_quotes(seen.mark), seen.where,
         subtotals ? ", or leave out --subtotals" : "");
  }
  return book;
}

/// Conditions on different columns nearly always have rows in common.
bool share_a_column(std::string const& where, std::string const& other) {
  constexpr std::string_view flag = "--where ";
  auto const columns = [&](std::string const& spelled) {
    std::set<std::string> found;
    for (std::size_t at = spelled.find(flag); at != spelled.npos; at = spelled.find(flag, at + 1)) {
      std::string name = spelled.substr(at, spelled.find('=', at) - at);
      if (name.ends_with('!')) name.pop_back();
      found.insert(fold(name));
    }
    return found;
  };
  return std::ranges::any_of(columns(where),
                             [others = columns(other)](auto& one) { return others.contains(one); });
}

/// The files behind the states so far.
class input_register {
 public:
  /// Warns if a state counts rows that an earlier one has. Different conditions may not overlap.
  void add(std::span<input_digest const> inputs, std::string const& state) {
    std::set<std::string> repeated, overlapping;
    for (auto const& [digest, where] : inputs) {
      for (auto const& [earlier_where, earlier] : seen_[digest]) {
        if (where == earlier_where || where.empty() || earlier_where.empty()) {
          repeated.insert(earlier);
        } else if (!share_a_column(where, earlier_where)) {
          overlapping.insert(earlier);
        }
      }
    }
    for (std::string const& earlier : repeated) {
      warn("{} holds a file that {} holds too, so it counts twice; leave one state out", state,
           earlier);
    }
    for (std::string const& earlier : overlapping) {
      warn(
          "{} and {} hold one file under conditions on different columns, so some rows may count "
          "twice; divide it by one column",
          state, earlier);
    }
    for (auto const& [digest, where] : inputs) {
      seen_[digest].emplace(where, state);
      conditions_.insert(where.empty() ? "no --where" : where);
    }
  }

  void note_conditions() const {
    constexpr std::size_t most_shown = 3;
    if (conditions_.size() < 2) return;
    note("the states were saved under different conditions: {}{}",
         fmt::join(conditions_.begin(),
                   std::next(conditions_.begin(), std::min(conditions_.size(), most_shown)), "; "),
         conditions_.size() > most_shown ? "; and more" : "");
  }

 private:
  std::map<std::string, std::map<std::string, std::string>> seen_;  ///< By digest and conditions.
  std::set<std::string> conditions_;
};

/// The options under which `total` would print what these states hold.
options with_settings(options merged, run_settings const& settings, std::string_view file,
                      table::totals const& state) {
  merged.reading.by = settings.by;
  merged.subtotals = settings.subtotals;
  merged.reading.is_signed = settings.flags.contains("--signed");
  merged.stats.clear();
  if (auto const stats = settings.flags.find("--stats"); stats != settings.flags.end()) {
    std::istringstream names{stats->second};
    for (std::string name; std::getline(names, name, ',');) merged.stats.push_back(name);
  }
  if (!std::ranges::equal(output_names(merged), state.asked().outputs, {}, {},
                          &table::output::name)) {
    fail(
        "{}: the state is damaged or was altered: its options do not match its sums; save it again",
        file);
  }
  return merged;
}

}  // namespace

outcome run_total(options const& chosen) {
  devices const used = choose_devices(chosen);
  executor const& on = used.adder;
  ledger_run run{chosen, used.parser};
  auto [ledgers, layout] = read_tallies(chosen, on, run);
  std::optional all{std::move(ledgers)};
  run.count_rows(chosen.reading);
  if (chosen.opening && wants_opening(chosen)) add_opening(chosen, on, layout, run, all);
  run.conclude();
  std::vector<std::string> const codes = run.state().codes.seen();
  return conclude(chosen, *all, settings_of(chosen, run.has_floats()),
                  {{}, {codes.begin(), codes.end()}, run.inputs()}, run.state().currencies);
}

outcome run_merge(options const& chosen) {
  executor const on = choose_executor(chosen);
  std::optional<tally> all;
  std::optional<run_settings> settings;
  run_history history;
  input_register inputs;
  for (std::string const& file : chosen.files) {
    saved_run saved = read_state_file(on, file);
    if (!settings) settings = saved.settings;
    require_same_settings(*settings, chosen.files.front(), saved.settings, file);
    settings->subtotals = settings->subtotals || saved.settings.subtotals || chosen.subtotals;
    inputs.add(saved.history.inputs, file);
    std::ranges::move(saved.history.currencies, std::back_inserter(history.currencies));
    std::ranges::move(saved.history.inputs, std::back_inserter(history.inputs));
    history.codes.merge(saved.history.codes);
    merge_tally(all, {std::move(saved.state), file});
  }
  inputs.note_conditions();
  if (settings->by.empty() && history.codes.size() > 1) {
    warn("the total adds amounts in several currencies ({}); save the states with --by",
         fmt::join(history.codes, ", "));
  }
  currency_book const currencies = join_currencies(history.currencies, settings->subtotals);
  return conclude(with_settings(chosen, *settings, chosen.files.front(), all->state), *all,
                  *settings, std::move(history), currencies);
}

}  // namespace crossfoot::cli
