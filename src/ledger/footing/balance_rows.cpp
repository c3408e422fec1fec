#include "ledger/footing/balance_rows.hpp"

#include <algorithm>

namespace crossfoot::ledger {

void balance_rows::add(special_row row) {
  if (balances_.empty() || balances_.back().kind != row.kind ||
      balances_.back().postings_before != row.postings_before) {
    balances_.push_back({row.kind, row.line, {}, row.before.net(), row.postings_before, {}});
  }
  balance& last = balances_.back();
  last.value = last.value + row.shown.net();
  last.rows.push_back(std::move(*row.held));
}

/// A ledger with two sides may close an account by the entry that balances it, on the other side.
bool balance_rows::closes(balance const& closing, exact_total const& expected) const noexcept {
  return is_near(closing.value, expected, decimals_.compared) ||
         ((rules_.has_credits || rules_.has_sign) &&
          is_near(exact_total{} - closing.value, expected, decimals_.compared));
}

std::optional<fault> balance_rows::pair_up(bool from_bottom, bool checks) {
  is_newest_first_ = from_bottom;
  for (balance& one : balances_) one.is_paired = false;
  auto const postings_up_to = [&](balance const& row) {
    return from_bottom ? postings_ - row.before : row.before;
  };
  balance* last = nullptr;
  exact_total carried{};  // The last balance, with its true sign, less the postings up to it.
  for (std::size_t index = 0; index < balances_.size(); ++index) {
    balance& next = balances_[from_bottom ? balances_.size() - 1 - index : index];
    bool const follows_closing = last != nullptr && last->kind == row_kind::closing;
    exact_total expected = carried + postings_up_to(next);
    if (next.kind == row_kind::opening) {
      // A balance that is carried forward to the next page is no new amount.
      next.is_paired = follows_closing && last->postings_before == next.postings_before &&
                       closes(next, expected);
      expected = next.value;
    } else {
      // A summary above or below the postings covers them all.
      has_summary_ = last != nullptr && balances_.size() == 2 && !follows_closing &&
                     last->postings_before == next.postings_before;
      if (has_summary_) expected = last->value + postings_;
      // The next account of a report may open at zero, without a row.
      if (exact_total const own =
              follows_closing ? postings_up_to(next) - postings_up_to(*last) : expected;
          !closes(next, expected) && closes(next, own)) {
        expected = own;
      }
      if (checks && !closes(next, expected)) {
        auto const show = [&](exact_total const& value) { return to_text(value, decimals_.shown); };
        return fault{
            next.line,
            rules_.column,
            {fmt::format("this looks like a closing balance of {}, but {} {}", show(next.value),
                         last == nullptr
                             ? "there is no opening balance, and the postings add up to"
                             : fmt::format("the earlier balance of {} and the postings give",
                                           show(last->value)),
                         show(expected)),
             advice::skip_or_count_totals}};
      }
      if (last != nullptr) last->is_paired = true;
      next.is_paired = true;
    }
    last = &next;
    carried = expected - postings_up_to(next);
  }
  return {};
}

/// Some statements use closing words, such as "Balance as of", for the opening balance too. This
/// makes the balance before all postings an opening one, and undoes that unless the balances agree.
bool balance_rows::opens_with_closing_words(bool from_bottom) {
  balance& first = from_bottom ? balances_.back() : balances_.front();
  if (balances_.size() < 2 || first.kind != row_kind::closing ||
      first.before != (from_bottom ? postings_ : exact_total{}))
    return false;
  first.kind = row_kind::opening;
  if (!pair_up(from_bottom) && first.is_paired) return true;
  first.kind = row_kind::closing;
  return false;
}

std::optional<fault> balance_rows::settle(side_sums const& postings, precision decimals,
                                          held_rows& held) {
  postings_ = postings.net();
  decimals_ = decimals;
  auto const sort_into = [](balance const& from, std::vector<text_grid::row>* rows,
                            std::vector<line_number>& lines) {
    for (text_grid::row const& row : from.rows) {
      lines.push_back(row.line);
      if (rows != nullptr) rows->push_back(row);
    }
  };
  // Rows that net to zero are a journal entry, such as the one that opens the books.
  std::erase_if(balances_, [&](balance const& rows) {
    bool const is_entry = rows.rows.size() > 1 && detail::is_zero(rows.value);
    if (is_entry) sort_into(rows, &held.lone_openings, counted_);
    return is_entry;
  });
  if (balances_.empty()) return {};

  bool const seems_reversed =
      balances_.front().kind == row_kind::closing &&
      (balances_.back().kind == row_kind::opening || balances_.front().postings_before == 0);
  // Try each reading until the balances agree. If none does, the first one stands.
  auto found = pair_up(seems_reversed);
  if (found && pair_up(!seems_reversed) && !opens_with_closing_words(false) &&
      !opens_with_closing_words(true)) {
    if (!rules_.skips) return found;
    static_cast<void>(pair_up(seems_reversed, false));
  }
  if (balances_.front().postings_before == balances_.back().postings_before)
    is_newest_first_ = false;
  for (balance const& one : balances_) {
    if (one.kind == row_kind::opening && !detail::is_zero(one.value))
      (one.is_paired ? has_paired_opening_ : has_lone_opening_) = true;
    if (!one.is_paired) {
      sort_into(one, &held.lone_openings, counted_);
    } else {
      sort_into(one, one.kind == row_kind::opening ? &held.openings.emplace_back() : nullptr,
                left_out_);
    }
  }
  return {};
}

std::vector<diagnostic> balance_rows::remarks(std::string_view unit) const {
  auto const rows = [&](std::vector<line_number> const& lines) {
    auto const [first, last] = std::ranges::minmax(lines);
    if (lines.size() == 1) return fmt::format("the balance in {} {}", unit, first + 1);
    if (lines.size() == 2) {
      return fmt::format("the balances in {}s {} and {}", unit, first + 1, last + 1);
    }
    return fmt::format("the {} balances from {} {} to {}", lines.size(), unit, first + 1, last + 1);
  };
  std::vector<diagnostic> said;
  if (!left_out_.empty() && !rules_.skips) {
    bool const is_one = left_out_.size() == 1;
    said.push_back(
        {level::note,
         {fmt::format("the file foots: {} {} with the postings, and {} not added to them",
                      rows(left_out_), is_one ? "agrees" : "agree", is_one ? "is" : "are")}});
  }
  if (!counted_.empty()) {
    said.push_back({level::note,
                    {fmt::format("{} {}, because no closing balance goes with {}", rows(counted_),
                                 counted_.size() == 1 ? "counts as a posting" : "count as postings",
                                 counted_.size() == 1 ? "it" : "them")}});
  }
  return said;
}

}  // namespace crossfoot::ledger
