#include <crossfoot/table/totals.hpp>

#include "algorithm/group_table.hpp"
#include "algorithm/types.hpp"
#include "table/amount_column.hpp"
#include "table/group_keys.hpp"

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

std::size_t index_of(std::vector<amount_column> const& amounts, std::string const& name) {
  auto const named = [&](amount_column const& amount) { return amount.name() == name; };
  return static_cast<std::size_t>(std::find_if(amounts.begin(), amounts.end(), named) -
                                  amounts.begin());
}

/// Each column that an output reads, once.
std::vector<amount_column> find_amounts(query const& asked, ArrowSchema const& schema) {
  if (asked.outputs.empty())
    detail::throw_bad_argument(table_operation, "the query has no outputs");
  std::vector<amount_column> amounts;
  for (output const& wanted : asked.outputs) {
    if (index_of(amounts, wanted.column) < amounts.size()) continue;
    amounts.emplace_back(detail::find_field(schema, wanted.column));
  }
  return amounts;
}

bool is_sum(statistic const& what) noexcept {
  return what.id == stat::sum.id || what.id == stat::abs_sum.id;
}

/// Whether states of the two can merge.
bool same_state(query const& a, query const& b) {
  auto const same = [](output const& x, output const& y) {
    return x.column == y.column && x.what.id == y.what.id && x.what.result == y.what.result;
  };
  return a.by == b.by && a.wide_sums == b.wide_sums && a.skip_empty_groups == b.skip_empty_groups &&
         std::equal(a.outputs.begin(), a.outputs.end(), b.outputs.begin(), b.outputs.end(), same);
}

void check_stream(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  char const* const cause = stream.get_last_error(&stream);
  detail::throw_bad_argument(
      table_operation,
      "the stream failed: " +
          (cause != nullptr ? std::string{cause} : "error " + std::to_string(status)));
}

}  // namespace

class totals::state {
 public:
  state(executor on, query asked, ArrowSchema const& schema)
      : on_{std::move(on)},
        asked_{std::move(asked)},
        keys_{schema, asked_.by},
        amounts_{find_amounts(asked_, schema)},
        table_{make_table(on_)} {}

  void add(ArrowSchema const& schema, ArrowArray const& rows) {
    std::vector<arrow_column> columns;  // The keys, then the amounts.
    for (auto const& name : asked_.by) columns.push_back(detail::find_column(schema, rows, name));
    for (amount_column const& amount : amounts_) {
      columns.push_back(detail::find_column(schema, rows, amount.name()));
    }
    // An empty batch still has its types checked, and still raises the scale.
    std::size_t const length = columns.front().rows;
    std::size_t first = 0;
    do {
      std::size_t const count = std::min(slice_rows, length - first);
      std::vector<arrow_column> slices = columns;
      for (arrow_column& column : slices) column = column.slice(first, count);
      add_slice(slices, count);
      first += count;
    } while (first < length);
  }

  void merge(state const& other) {
    if (&other == this || !same_state(asked_, other.asked_)) {
      detail::throw_bad_argument(table_operation, "merge takes another state of the same query");
    }
    bool rescales_other = false;
    for (std::size_t index = 0; index < amounts_.size(); ++index) {
      type const before = amounts_[index].type();
      amounts_[index].merge(other.amounts_[index]);
      follow_scale(table_, index, before);
      rescales_other = rescales_other || other.amounts_[index].type() != amounts_[index].type();
    }
    std::vector<key_code> const groups = keys_.merge(other.keys_);
    table_.grow(keys_.size());
    if (!rescales_other) return table_.merge(other.table_, groups);

    group_table copy = other.make_table(on_);
    std::vector<key_code> same_groups(groups.size());
    std::iota(same_groups.begin(), same_groups.end(), 0);
    copy.merge(other.table_, same_groups);
    for (std::size_t index = 0; index < amounts_.size(); ++index) {
      follow_scale(copy, index, other.amounts_[index].type());
    }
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
    std::vector<detail::request> requests;
    for (output const& wanted : asked_.outputs) {
      std::size_t const index = index_of(amounts_, wanted.column);
      type const input = amounts_[index].type();
      bool const widens = asked_.wide_sums && is_sum(wanted.what) && !detail::is_float(input);
      requests.push_back(
          {widens ? wanted.what.as(type::decimal256(input.scale())) : wanted.what, index});
    }
    std::vector<type> types;
    for (amount_column const& amount : amounts_) {
      if (skips_empty_groups()) requests.push_back({stat::count, types.size()});
      types.push_back(amount.type());
    }
    group_table made{on, table_operation, std::move(types), std::move(requests)};
    made.grow(keys_.size());
    return made;
  }

  /// Gives `table`, in which a column has the type `had`, the scale that the column has now.
  void follow_scale(group_table& table, std::size_t index, type had) const {
    if (amounts_[index].type() != had) table.raise_scale(index, amounts_[index].type().scale());
  }

  void add_slice(std::span<arrow_column const> columns, std::size_t rows) {
    std::vector<column_view> values;
    for (std::size_t index = 0; index < amounts_.size(); ++index) {
      type const before = amounts_[index].type();
      values.push_back(amounts_[index].convert(columns[asked_.by.size() + index]));
      follow_scale(table_, index, before);
    }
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
  std::vector<amount_column> amounts_;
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
  if (stream.release == nullptr)
    detail::throw_bad_argument(table_operation, "the stream is released");
  owned<ArrowSchema> schema;
  check_stream(stream, stream.get_schema(&stream, schema.get()));
  totals state{on, asked, *schema};
  while (true) {
    owned<ArrowArray> rows;
    check_stream(stream, stream.get_next(&stream, rows.get()));
    if (rows->release == nullptr) return state.result();
    state.add(*schema, *rows);
  }
}

}  // namespace crossfoot::table
