#include "algorithm/group_table.hpp"

#include "algorithm/columns.hpp"
#include "algorithm/results.hpp"

#include <algorithm>

namespace crossfoot::detail {
namespace {

constexpr std::size_t max_pass_rows = std::size_t{1} << 30;

constexpr char const* statistic_names[] = {"count", "sum", "abs_sum"};

}  // namespace

group_table::group_table(executor const& on, std::string operation, std::vector<type> columns,
                         std::vector<request> requests)
    : backend_{backend_of(on)}, operation_{std::move(operation)}, columns_{std::move(columns)} {
  for (request const& asked : requests) {
    static_cast<void>(result_type(asked));
    if (asked.what.id != statistic_id::count && is_float(columns_[asked.column])) {
      throw_bad_argument(operation_, "groups take fixed-point and integer values, not floats");
    }
    plans_.push_back(
        {asked, measure_for({static_cast<measure_kind>(asked.what.id), asked.column})});
  }
}

std::size_t group_table::measure_for(measure const& wanted) {
  auto const found = std::ranges::find(measures_, wanted, &measure_table::what);
  if (found != measures_.end()) return found - measures_.begin();
  int const words = wanted.kind == measure_kind::count ? 1 : fixed_term::sum_limbs;
  measures_.emplace_back(wanted, word_window{0, words});
  return measures_.size() - 1;
}

type group_table::result_type(request const& asked) const {
  type const input = asked.what.id == statistic_id::count ? type::int64() : columns_[asked.column];
  if (asked.what.id == statistic_id::count && !asked.what.result) return input;
  return total_type(operation_, input, asked.what.result);
}

void group_table::grow(std::size_t groups) {
  if (groups > max_groups) {
    throw_bad_argument(operation_, std::to_string(groups) + " groups pass the limit of " +
                                       std::to_string(max_groups));
  }
  for (measure_table& measure : measures_) measure.reserve(*backend_, groups);
  groups_ = std::max(groups_, groups);
}

void group_table::add(column_view const& ids, std::span<column_view const> columns) {
  require_rows(operation_, columns, ids.size());
  if (!is_integer(ids.type())) {
    throw_bad_argument(operation_, "ids are integers, not " + to_string(ids.type()));
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    require_type(operation_.c_str(), columns[i].type(), columns_[i]);
  }
  std::vector<column_view> all{ids};
  all.insert(all.end(), columns.begin(), columns.end());
  for_each_batch(
      *backend_, all,
      [&](std::span<column_view const> batch, std::size_t first_row) {
        add_batch(batch.front(), batch.subspan(1), first_row);
      },
      max_pass_rows);
}

void group_table::add_batch(column_view const& ids, std::span<column_view const> columns,
                            std::size_t first_row) {
  std::vector<measure_pass> measures;
  std::vector<column_view> summed;
  for (measure_table const& measure : measures_) {
    column_view const& values = columns[measure.what().column];
    measures.push_back({measure.what().kind, input_ref{values}, measure.table()});
    if (measure.what().kind != measure_kind::count) summed.push_back(values);
  }
  id_ref const groups{ids, ids.validity() != nullptr ? groups_ - 1 : groups_};
  pass_report const report = backend_->add_to_groups({groups, ids.size(), groups_, measures});
  if ((report & met_bad_id) != 0) {
    std::size_t const row = first_row + backend_->run(find_bad_id{groups}, ids.size())->index;
    throw error{errc::bad_argument,
                operation_ + ": the id in row " + std::to_string(row) + " lies outside [0, " +
                    std::to_string(groups.limit) + ")",
                row};
  }
  if ((report & met_invalid_value) != 0) require_valid(*backend_, operation_, summed, first_row);
}

void group_table::merge(group_table const& other, column_view const& ids) {
  require_rows(operation_, {&ids, 1}, other.groups_);
  resident_column const targets{*backend_, ids};
  bool const in_place =
      backend_ == other.backend_ || (backend_->is_host() && other.backend_->is_host());
  for (std::size_t i = 0; i < measures_.size(); ++i) {
    measure_table const& theirs = other.measures_[i];
    measure_table const from =
        in_place ? theirs : theirs.copy(*backend_, *other.backend_, ids.size());
    backend_->run(merge_digits{from.table(), measures_[i].table(), id_ref{targets.view, groups_}},
                  ids.size());
  }
}

void group_table::raise_scale(std::size_t column, int scale) {
  int const more = scale - columns_[column].scale();
  columns_[column] = type::decimal128(scale);
  for (measure_table const& measure : measures_) {
    if (measure.what().column != column || measure.what().kind == measure_kind::count) continue;
    constexpr int step = 18;
    for (int left = more; left > 0; left -= step) {
      backend_->run(multiply_digits{measure.table(), power_of_ten(std::min(left, step))[0]},
                    groups_);
    }
  }
  for (plan& planned : plans_) {
    std::optional<type>& result = planned.asked.what.result;
    if (planned.asked.column != column || planned.asked.what.id == statistic_id::count || !result)
      continue;
    result = result->with_scale(scale);
  }
}

column group_table::result(plan const& planned, std::optional<column_view> const& order,
                           group_namer const& name) const {
  type const of = result_type(planned.asked);
  column out = column_access::make(*backend_, order ? order->size() : groups_, of);
  auto const failure = backend_->run(
      finish_total<3>{measures_[planned.total].table(), order ? id_ref{*order, groups_} : id_ref{},
                      column_access::output(out), 0},
      out.size());
  if (!failure) return out;
  std::string const group = name ? name(failure->index) : "group " + std::to_string(failure->index);
  throw_result_error(operation_,
                     std::string{"the "} +
                         statistic_names[static_cast<int>(planned.asked.what.id)] + " of " + group,
                     failure->code, of, failure->index);
}

std::vector<column> group_table::results(std::optional<column_view> const& order,
                                         group_namer const& name) const {
  std::optional<resident_column> rows;
  if (order) rows.emplace(*backend_, *order);
  std::vector<column> columns;
  columns.reserve(plans_.size());
  for (plan const& planned : plans_) {
    columns.push_back(result(planned, rows ? std::optional{rows->view} : std::nullopt, name));
  }
  return columns;
}

}  // namespace crossfoot::detail
