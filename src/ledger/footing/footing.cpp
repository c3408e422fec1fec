#include "ledger/footing/footing.hpp"

#include <algorithm>

namespace crossfoot::ledger {
namespace {

fault may_be_total(special_row const& row, std::size_t column, std::string_view equals) {
  return {row.line,
          column,
          {fmt::format("this {}, so it may be their total", equals), advice::skip_or_count_totals}};
}

}  // namespace

bool footing::equals(special_row const& row, side_sums const& covered) const noexcept {
  auto const near = [&](exact_total const& a, exact_total const& b) {
    // Only a row that is surely a total may carry the dust of floats.
    return row.kind == row_kind::total ? is_near(a, b, row.decimals.compared) : a == b;
  };
  auto const& [debits, credits] = covered.sides;
  if (!row.shows_net) return near(row.shown.sides[0], debits) && near(row.shown.sides[1], credits);
  if (near(row.shown.net(), covered.net())) return true;
  if (!rules_.has_sign) return false;
  // Beside a column of signs, a total may have no sign, or add up the column as it stands.
  exact_total const size = row.shown.sides[0] + row.shown.sides[1];
  return near(size, debits + credits) ||
         (row.kind == row_kind::total &&
          (near(size, credits - debits) ||
           (!detail::is_zero(size) && (near(size, debits) || near(size, credits)))));
}

bool footing::foots(special_row const& row, sums const& from, sums const& to) const noexcept {
  side_sums const postings = to.postings - from.postings;
  side_sums const with_openings = postings + to.openings - from.openings;
  return equals(row, postings) || equals(row, with_openings) ||
         equals(row, with_openings + to.closings - from.closings);
}

/// A search that fails must not walk all the sections, or a file with many of them and many payees
/// such as "Total Energies" would take quadratic time.
std::optional<std::size_t> footing::find_start(special_row const& row, sums const& to) const {
  if (foots(row, starts_.back(), to)) return starts_.size() - 1;
  side_sums const from = to.postings - row.shown;
  auto const found =
      index_.lower_bound({from.net(), row.shows_net ? exact_total{} : from.sides[0], 0});
  if (found != index_.end() && foots(row, starts_[std::get<2>(*found)], to)) {
    return std::get<2>(*found);
  }
  return foots(row, starts_.front(), to) ? std::optional<std::size_t>{0} : std::nullopt;
}

/// A total closes the sections that began `after` its own.
void footing::open_section(sums const& at, std::optional<std::size_t> after) {
  auto const last_key = [&] {
    side_sums const& before = starts_.back().postings;
    return start_key{before.net(), before.sides[0], starts_.size() - 1};
  };
  for (; after && starts_.size() > *after + 1; starts_.pop_back()) index_.erase(last_key());
  starts_.push_back(at);
  index_.insert(last_key());
}

fault footing::mismatch(special_row const& row, side_sums const& covered,
                        std::string_view rows) const {
  auto const show = [&, decimals = row.decimals.shown](side_sums const& sums) {
    if (!rules_.has_credits) return to_text(sums.net(), decimals);
    return fmt::format("{} in debits and {} in credits", to_text(sums.sides[0], decimals),
                       to_text(sums.sides[1], decimals));
  };
  return {row.line,
          rules_.column,
          {fmt::format("this looks like a total row of {}, but the rows {} add up to {}",
                       show(row.shown), rows, show(covered)),
           advice::skip_or_count_totals}};
}

void footing::skip_total(special_row const& row, sums const& so_far) {
  auto const start = find_start(row, so_far);
  if (!start && !row.shown.is_zero()) {
    if (!unmarked_subtotals_ && equals(row, so_far.postings - row.shown))
      unmarked_subtotals_ = row.line;
    if (!wider_total_ && !unfooted_.empty() && !so_far.postings.is_zero() &&
        equals(row, so_far.postings + unfooted_sum_)) {
      wider_total_ = row.line;
    }
    unfooted_.push_back(row.line);
    unfooted_sum_ = unfooted_sum_ + row.shown;
  }
  open_section(so_far, start);
}

std::optional<fault> footing::add_total(special_row const& row, sums const& so_far) {
  bool const is_first = !last_total_ && so_far.postings.is_zero();
  ++total_rows_;
  last_total_ = row.line;
  if (!is_first && !row.shown.is_zero()) {
    bottom_total_ = row;
    bottom_total_->before = so_far.postings;
  }
  sparse_.end_stretch(so_far.postings, posting_rows_ + row.postings_before);
  if (rules_.skips) {
    skip_total(row, so_far);
    return {};
  }
  if (is_first && !row.shown.is_zero() && row.shown.net() != so_far.openings.net()) {
    leading_ = row;
    return {};
  }
  // This walk closes the sections that it passes, or ends the run.
  for (std::size_t start = starts_.size(); start-- > 0;) {
    if (!foots(row, starts_[start], so_far)) continue;
    open_section(so_far, start);
    return {};
  }
  side_sums const section = so_far.postings - starts_.back().postings;
  bool const is_whole = starts_.size() == 1 || section.is_zero();
  return mismatch(row, is_whole ? so_far.postings : section,
                  is_whole ? "above it" : "since the last total");
}

std::optional<fault> footing::add_suspect(special_row& row, sums const& so_far) {
  auto const start = row.shown.is_zero() ? std::nullopt : find_start(row, so_far);
  if (start && !rules_.skips) {
    return may_be_total(row, rules_.column, "row equals the sum of the rows above it");
  }
  if (!row.held) return {};
  if (start) {
    open_section(so_far, start);
    last_total_ = row.line;
    skipped_suspects_.push_back(row.line);
  } else {
    sum_.postings = sum_.postings + row.shown;
    ++posting_rows_;
    held_.postings.push_back(std::move(*row.held));
  }
  return {};
}

std::optional<fault> footing::add(part_footing part) {
  for (special_row& row : part.rows) {
    sums const so_far{sum_.postings + row.before, sum_.openings, sum_.closings};
    if (row.kind == row_kind::opening || row.kind == row_kind::closing) {
      side_sums& stated = row.kind == row_kind::opening ? sum_.openings : sum_.closings;
      stated = stated + row.shown;
      row.before = so_far.postings;
      row.postings_before += posting_rows_;
      if (rules_.pairs_balances) balances_.add(std::move(row));
    } else if (row.kind == row_kind::sparse) {
      sparse_.add(row, so_far.postings, posting_rows_ + row.postings_before);
    } else if (auto found = row.kind == row_kind::total ? add_total(row, so_far)
                                                        : add_suspect(row, so_far)) {
      return found;
    }
  }
  sum_.postings = sum_.postings + part.postings;
  posting_rows_ += part.posting_rows;
  std::ranges::move(part.released, std::back_inserter(held_.postings));
  if (!part.has_amounts) return {};
  if (last_posting_ && last_posting_->held) held_.postings.push_back(*last_posting_->held);
  last_posting_ = std::move(part.last_posting);
  is_last_doubtful_ = part.is_last_doubtful;
  return {};
}

std::optional<fault> footing::judge_last_row() {
  special_row const& last = *last_posting_;
  if (last.held) held_.postings.push_back(*last.held);
  bool const has_opening = !sum_.openings.is_zero();
  if (posting_rows_ < (has_opening ? 2 : 3) || last.shown.is_zero() || last_total_ == last.line)
    return {};
  sums const rest{sum_.postings - last.shown, sum_.openings, sum_.closings};
  // After an opening balance, even a full row may be the closing one, in words that we do not know.
  bool const is_closing =
      has_opening && sum_.closings.is_zero() && equals(last, rest.postings + rest.openings);
  bool const is_sum =
      is_closing || (is_last_doubtful_ && posting_rows_ >= 3 && foots(last, {}, rest));
  // Two postings and a subtotal for each are the least that double a sum.
  bool const is_half =
      is_last_doubtful_ && posting_rows_ >= 5 && equals(last, rest.postings - last.shown);
  if (!is_sum && !is_half) return {};
  if (!rules_.skips) {
    return may_be_total(last, rules_.column,
                        is_sum
                            ? "last row equals the sum of all the others"
                            : "last row is half the sum of the others, which may hold subtotals");
  }
  std::erase_if(held_.postings, [&](auto const& row) { return row.line == last.line; });
  if (is_sum) skipped_suspects_.push_back(last.line);
  if (is_closing && last.held) {
    // The opening balance goes with it.
    special_row closing = last;
    closing.kind = row_kind::closing;
    closing.before = sum_.postings = rest.postings;
    closing.postings_before = posting_rows_ - 1;
    balances_.add(std::move(closing));
  }
  if (!is_sum) unmarked_subtotals_ = last.line;
  return {};
}

std::optional<fault> footing::finish(precision decimals) {
  sparse_.end_stretch(sum_.postings, posting_rows_);
  if (leading_) {
    leading_->decimals = decimals;
    if (!foots(*leading_, {}, sum_)) return mismatch(*leading_, sum_.postings, "below it");
  }
  if (auto found = last_posting_ ? judge_last_row() : std::nullopt) return found;
  return balances_.settle(sum_.postings, decimals, held_);
}

held_rows footing::take_held() {
  for (auto* const rows : {&held_.postings, &held_.lone_openings}) {
    std::ranges::sort(*rows, {}, &text_grid::row::line);
  }
  return std::move(held_);
}

std::vector<diagnostic> footing::remarks(std::string_view unit, bool is_filtered,
                                         bool keeps_sparse_rows) const {
  std::vector<diagnostic> said = balances_.remarks(unit);
  auto const subtotal = sparse_.first_subtotal();
  if (subtotal && keeps_sparse_rows) {
    said.push_back(
        {level::warning,
         {"this row and others like it have few cells and equal the sum of the rows next to "
          "them, so they may be subtotals that count twice",
          advice::exclude_blanks},
         place{*subtotal, unit}});
  }
  if (unmarked_subtotals_ && !is_filtered) {
    said.push_back(
        {level::warning,
         {"this row is left out, but it is half the sum of the rows above it, so subtotals without "
          "a total word may have been added; give them one, or remove them"},
         place{*unmarked_subtotals_, unit}});
  }
  if (bottom_total_ && last_posting_ && is_last_doubtful_ && !is_filtered &&
      equals(*bottom_total_, sum_.postings - bottom_total_->before)) {
    said.push_back({level::warning,
                    {"the rows below this total add up to it again, so they may be a summary that "
                     "counts twice",
                     advice::exclude_row},
                    place{bottom_total_->line, unit}});
  }
  if (wider_total_) {
    said.push_back(
        {level::warning,
         {fmt::format("this row is left out, but the total in {} {} counts it as a posting", unit,
                      *wider_total_ + 1),
          advice::count_but_totals},
         place{unfooted_.front(), unit}});
  } else if (!subtotal && unfooted_.size() >= 5 && 3 * unfooted_.size() > posting_rows_) {
    // A few wrong totals are what skipping is for.
    said.push_back({level::warning,
                    {fmt::format("this row and {} more are left out as totals, but equal no sum of "
                                 "the rows above them, so they may be postings",
                                 unfooted_.size() - 1),
                     advice::count_totals},
                    place{unfooted_.front(), unit}});
  }
  if (std::size_t const count = skipped_suspects_.size(); count != 0) {
    said.push_back({level::note,
                    {"this row equals the sum of rows above it, so it is left out as a total" +
                     (count == 1 ? "" : fmt::format(", and so are {} more", count - 1))},
                    place{skipped_suspects_.front(), unit}});
  }
  if (total_rows_ == 0 || rules_.skips) return said;
  said.push_back(
      {level::note,
       {total_rows_ == 1
            ? fmt::format(
                  "the file foots: its total row in {} {} equals the exact sum, and is left out",
                  unit, *last_total_ + 1)
            : fmt::format("the file foots: its {} total rows, up to {} {}, equal the exact sums, "
                          "and are left out",
                          total_rows_, unit, *last_total_ + 1)}});
  return said;
}

}  // namespace crossfoot::ledger
