#include "table/totals/parallel.hpp"

#include "table/totals/state.hpp"

#include <cassert>

namespace crossfoot {

table::totals::state::joined_keys table::totals::state::join(executor const& on,
                                                             std::span<state const* const> parts) {
  state const& first = *parts.front();
  joined_keys all{first.keys_.blank(on), first.values_, {}};
  std::vector<detail::group_keys const*> keys;
  for (state const* part : parts) {
    first.require_same_query(*part);
    first.keys_.require_mergeable(part->keys_);
    all.values.merge(part->values_);
    keys.push_back(&part->keys_);
  }
  all.groups = all.keys.merge_all(keys);
  return all;
}

table::totals::state table::totals::state::merged(executor const& on,
                                                  std::span<state const* const> parts) {
  joined_keys all = join(on, parts);
  state made{on, parts.front()->asked_, std::move(all.keys), std::move(all.values)};
  for (std::size_t i = 0; i < parts.size(); ++i)
    made.merge_into(made.table_, *parts[i], all.groups[i].ids);
  return made;
}

table::totals::state table::totals::state::merged_freeing(executor const& on,
                                                          std::span<state* const> parts) {
  for (state* part : parts) part->keys_.index().cut_to(part->keys_.index().current_sizes());
  joined_keys all = join(on, std::vector<state const*>(parts.begin(), parts.end()));
  for (state* part : parts) part->keys_ = part->keys_.blank(part->host_);
  state made{on, parts.front()->asked_, std::move(all.keys), std::move(all.values)};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    made.merge_into(made.table_, *parts[i], all.groups[i].ids);
    parts[i]->table_ = parts[i]->make_table(parts[i]->host_);
  }
  return made;
}

namespace detail {

table::totals merge_all(executor const& on, std::vector<table::totals> parts) {
  assert(!parts.empty());
  std::vector<totals_access::state*> states;
  for (table::totals& part : parts) states.push_back(&totals_access::of(part));
  return totals_access::wrap(totals_access::state::merged_freeing(on, states));
}

table::totals merge_copies(table::totals const& a, table::totals const& b) {
  totals_access::state const* const both[] = {&totals_access::of(a), &totals_access::of(b)};
  return totals_access::wrap(totals_access::state::merged(both[0]->on(), both));
}

result_pieces::result_pieces(table::totals const& state)
    : state_{state}, groups_{totals_access::of(state).sorted_groups()} {}

table::batch result_pieces::rows(std::size_t first, std::size_t count) const {
  auto const& state = totals_access::of(state_);
  return state.report(state.on_one_thread(), groups_.view().slice(first, count));
}

table::batch result_pieces::nonzero_rows(std::size_t first, std::size_t count) const {
  auto const& state = totals_access::of(state_);
  return state.report_nonzero(state.on_one_thread(), groups_.view().slice(first, count));
}

table::batch result_pieces::keys(std::size_t first, std::size_t count) const {
  auto const& state = totals_access::of(state_);
  return state.report_keys(state.on_one_thread(), groups_.view().slice(first, count));
}

}  // namespace detail
}  // namespace crossfoot
