#include <crossfoot/table/totals.hpp>

#include "algorithm/group_table.hpp"
#include "algorithm/types.hpp"
#include "table/arrow_stream.hpp"
#include "table/group_keys.hpp"
#include "table/value_columns.hpp"

#include <algorithm>
#include <numeric>

namespace crossfoot::table {
namespace {

using detail::amount_column;
using detail::arrow_column;
using detail::group_table;
using detail::key_code;
using detail::table_operation;

/// Bounds the memory for ids and converted amounts, however long a batch is.
constexpr std::size_t slice_rows = std::size_t{1} << 18;

/// Whether states of the two can merge.
bool same_state(query const& a, query const& b) {
  auto const same = [](output const& x, output const& y) {
    return x.column == y.column && x.what == y.what && x.times == y.times &&
           x.relative_scale == y.relative_scale;
  };
  return a.by == b.by && a.wide_results == b.wide_results &&
         a.skip_empty_groups == b.skip_empty_groups &&
         std::equal(a.outputs.begin(), a.outputs.end(), b.outputs.begin(), b.outputs.end(), same);
}

}  // namespace

class totals::state {
 public:
  state(executor on, query asked, ArrowSchema const& schema)
      : on_{std::move(on)},
        asked_{std::move(asked)},
        keys_{schema, asked_.by},
        values_{asked_, schema},
        table_{make_table(on_)} {}

  void add(ArrowSchema const& schema, ArrowArray const& rows) {
    std::vector<arrow_column> columns;  // The keys, then the amounts.
    for (auto const& name : asked_.by) columns.push_back(detail::find_column(schema, rows, name));
    for (amount_column const& amount : values_.inputs()) {
      columns.push_back(detail::find_column(schema, rows, amount.name()));
    }
    // An empty batch still has its types checked, and still raises the scale.
    std::size_t const length = columns.front().rows;
    std::size_t first = 0;
    do {
      std::size_t const count = std::min(slice_rows, length - first);
      std::vector<arrow_column> slices = columns;
      for (arrow_column& column : slices) column = column.slice(first, count);
      add_slice(slices, first, count);
      first += count;
    } while (first < length);
  }

  void merge(state const& other) {
    if (&other == this || !same_state(asked_, other.asked_)) {
      detail::throw_bad_argument(table_operation, "merge takes another state of the same query");
    }
    std::vector<type> const before = values_.types();
    values_.merge(other.values_);
    follow_scales(table_, before);
    std::vector<key_code> const groups = keys_.merge(other.keys_);
    table_.grow(keys_.size());
    if (other.values_.types() == values_.types()) return table_.merge(other.table_, groups);

    group_table copy = other.make_table(on_);
    std::vector<key_code> same_groups(groups.size());
    std::iota(same_groups.begin(), same_groups.end(), 0);
    copy.merge(other.table_, same_groups);
    follow_scales(copy, other.values_.types());
    table_.merge(copy, groups);
  }

  [[nodiscard]] batch result() const {
    std::vector<key_code> order = keys_.sorted();
    auto const name = [&](std::size_t row) { return keys_.describe(order[row]); };
    std::vector<column> results = table_.results(order, name);
    if (skips_empty_groups() && drop_empty(order, results)) results = table_.results(order, name);

    std::vector<detail::export_column> columns = keys_.decode(order);
    cpu const host{1};
    for (std::size_t index = 0; index < asked_.outputs.size(); ++index) {
      columns.push_back(
          detail::to_export(asked_.outputs[index].name, results[index].copy_to(host)));
    }
    return detail::export_batch(std::move(columns), order.size());
  }

 private:
  [[nodiscard]] bool skips_empty_groups() const noexcept {
    return asked_.skip_empty_groups && !asked_.by.empty();
  }

  /// Empty groups in today's types. The requests are the outputs, then any counts for `drop_empty`.
  [[nodiscard]] group_table make_table(executor const& on) const {
    std::vector<detail::request> requests = values_.requests();
    if (skips_empty_groups()) std::ranges::copy(values_.counts(), std::back_inserter(requests));
    group_table made{on, table_operation, values_.types(), requests};
    made.grow(keys_.size());
    return made;
  }

  /// Gives `table`, whose columns have the types `had`, the scales that they and the outputs have
  /// now.
  void follow_scales(group_table& table, std::vector<type> const& had) const {
    std::vector<type> const types = values_.types();
    if (types == had) return;
    std::vector<detail::request> const requests = values_.requests();
    for (std::size_t index = 0; index < types.size(); ++index) {
      if (types[index] != had[index]) table.raise_scale(index, types[index].scale());
    }
    for (std::size_t index = 0; index < requests.size(); ++index) {
      table.restate(index, requests[index].what);
    }
  }

  void add_slice(std::span<arrow_column const> columns, std::size_t first_row, std::size_t rows) {
    std::vector<type> const before = values_.types();
    std::vector<column_view> const values =
        values_.convert(on_, columns.subspan(asked_.by.size()), first_row);
    follow_scales(table_, before);
    std::span<key_code const> const groups = keys_.encode(columns.first(asked_.by.size()), rows);
    table_.grow(keys_.size());
    table_.add(groups, values);
  }

  /// Removes from `order` the groups without an amount, and returns whether there were any.
  bool drop_empty(std::vector<key_code>& order, std::vector<column> const& results) const {
    std::vector<bool> filled(order.size());
    for (std::size_t index = asked_.outputs.size(); index < results.size(); ++index) {
      auto const counts = results[index].to_host<std::int64_t>();
      for (std::size_t row = 0; row < order.size(); ++row) {
        if (counts[row] != 0) filled[row] = true;
      }
    }
    std::size_t kept = 0;
    for (std::size_t row = 0; row < order.size(); ++row) {
      if (filled[row]) order[kept++] = order[row];
    }
    order.resize(kept);
    return kept < filled.size();
  }

  executor on_;
  query asked_;
  detail::group_keys keys_;
  detail::value_columns values_;
  group_table table_;
};

totals::totals(executor const& on, query asked, ArrowSchema const& schema)
    : state_{std::make_unique<state>(on, std::move(asked), schema)} {}
totals::totals(totals&&) noexcept = default;
totals& totals::operator=(totals&&) noexcept = default;
totals::~totals() = default;

void totals::add(ArrowSchema const& schema, ArrowArray const& rows) { state_->add(schema, rows); }
void totals::merge(totals const& other) { state_->merge(*other.state_); }
batch totals::result() const { return state_->result(); }

batch total(executor const& on, ArrowArrayStream& stream, query const& asked) {
  return detail::read_stream<totals>(on, stream, asked);
}

}  // namespace crossfoot::table
