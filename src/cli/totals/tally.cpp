#include "cli/totals/tally.hpp"

#include "cli/totals/query.hpp"
#include "core/interop.hpp"
#include "ledger/io/arrow_status.hpp"
#include "ledger/ledger.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>

namespace crossfoot::cli {
namespace {

/// Stands for a file without rows.
postings no_rows(std::size_t keys, bool floats) {
  auto const empty = [](auto const& of) { return check(arrow::MakeEmptyArray(of))->data(); };
  auto const amounts = empty(floats ? arrow::float64() : arrow::int64());
  return {arrow::ArrayDataVector(keys, empty(arrow::utf8())), amounts, amounts, {amounts, amounts}};
}

bool is_text(arrow::Array const& keys) noexcept {
  return arrow::is_base_binary_like(keys.type_id());
}

/// Whether equal values print alike in every such type. Times and decimals add zeros.
bool has_one_spelling(arrow::Array const& keys) noexcept {
  return is_text(keys) || arrow::is_integer(keys.type_id()) ||
         keys.type_id() == arrow::Type::BOOL || keys.type_id() == arrow::Type::DATE32 ||
         keys.type_id() == arrow::Type::DATE64;
}

/// The key columns of a state, some of which may be replaced.
class key_columns {
 public:
  explicit key_columns(table::totals const& state)
      : columns_{from_batch(state.keys())->columns()} {}

  [[nodiscard]] arrow::Array const& operator[](std::size_t index) const { return *columns_[index]; }

  void replace(std::size_t index, std::shared_ptr<arrow::Array> keys) {
    columns_[index] = std::move(keys);
    has_changed_ = true;
  }

  void make_text(std::size_t index) {
    if (is_text(*columns_[index])) return;
    replace(index, arrow::MakeArray(to_text_array(*columns_[index])));
  }

  void apply(table::totals& state) const {
    if (!has_changed_) return;
    arrow::ArrayDataVector columns;
    for (auto const& keys : columns_) columns.push_back(keys->data());
    table::batch const rows = to_batch(std::move(columns), state.asked().by);
    state = state.regroup(state.asked().by, *rows.schema, *rows.array);
  }

 private:
  arrow::ArrayVector columns_;
  bool has_changed_ = false;
};

}  // namespace

void thread_states::add(std::size_t thread, arrow::ArrayDataVector columns) {
  table::batch const rows = to_batch(std::move(columns), names_);
  std::optional<table::totals>& state = states_[thread];
  if (!state) state.emplace(own_, asked_, *rows.schema);
  state->add(*rows.schema, *rows.array);
}

std::optional<table::totals> thread_states::merged() && {
  std::vector<table::totals> parts;
  for (auto& state : states_) {
    if (state) parts.push_back(std::move(*state));
  }
  if (parts.empty()) return {};
  return detail::merge_all(on_, std::move(parts));
}

tally read_tally(options const& chosen, executor const& on, ledger_run& run, reader& file) {
  auto const new_states = [&](int threads) {
    return thread_states{detail::runs_on_host(on) ? executor{cpu(1)} : on, on,
                         make_query(chosen, file.has_floats()), batch_names(chosen), threads};
  };
  thread_states states = new_states(thread_count(chosen));
  std::vector<postings_sink> sinks;
  for (std::size_t thread = 0; std::cmp_less(thread, thread_count(chosen)); ++thread) {
    sinks.emplace_back(
        [&, thread](postings const& batch) { states.add(thread, batch_columns(batch, chosen)); });
  }
  run.read(file, sinks);
  std::optional<table::totals> all = std::move(states).merged();
  if (!all) {
    states = new_states(1);
    sinks.front()(no_rows(chosen.reading.by.size(), file.has_floats()));
    all = std::move(states).merged();
  }
  return {std::move(*all), file.reading().file};
}

std::pair<tally, header> read_tallies(options const& chosen, executor const& on, ledger_run& run) {
  std::optional<tally> all;
  std::optional<header> first;
  for (std::string const& name : chosen.files) {
    reader file = run.open(chosen.reading, name);
    if (!first) first = file.about().layout;
    merge_tally(all, read_tally(chosen, on, run, file));
  }
  if (chosen.files.size() > 1) all->name += " and the other files";
  return {std::move(*all), std::move(*first)};
}

std::shared_ptr<arrow::RecordBatch> keys_of(table::totals const& state) {
  return from_batch(state.keys());
}

void match_key_types(tally& left, tally& right) {
  key_columns lefts{left.state};
  key_columns rights{right.state};
  std::vector<std::string> const& by = left.state.asked().by;
  for (std::size_t index = 0; index < by.size(); ++index) {
    arrow::Array const& a = lefts[index];
    arrow::Array const& b = rights[index];
    if (a.type()->Equals(b.type())) continue;
    if (a.length() == 0) {
      lefts.replace(index, b.Slice(0, 0));
    } else if (b.length() == 0) {
      rights.replace(index, a.Slice(0, 0));
    } else if (has_one_spelling(a) && has_one_spelling(b)) {
      lefts.make_text(index);
      rights.make_text(index);
    } else {
      fail("the key {} is {} in {} but {} in {}; cast them to one type", in_quotes(by[index]),
           a.type()->ToString(), left.name, b.type()->ToString(), right.name);
    }
  }
  lefts.apply(left.state);
  rights.apply(right.state);
}

void merge_tally(std::optional<tally>& all, tally next) {
  if (!all) {
    all = std::move(next);
    return;
  }
  try {
    match_key_types(*all, next);
    all->state.merge(next.state);
  } catch (error const& cause) {
    fail("{} does not go with {}: {}", next.name, all->name, cause.what());
  }
}

table::totals by_first_keys(table::totals const& state, std::size_t count) {
  std::vector<std::string> by = state.asked().by;
  by.resize(count);
  table::batch const keys = state.keys();
  return state.regroup(std::move(by), *keys.schema, *keys.array);
}

}  // namespace crossfoot::cli
