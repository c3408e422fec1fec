#include "ledger/footing/survey.hpp"

#include "ledger/cells/spelling.hpp"
#include "ledger/cells/text.hpp"
#include "ledger/footing/words.hpp"

#include <algorithm>
#include <set>

namespace crossfoot::ledger {
namespace {

/// The parts that a file's columns play in telling its rows apart. A column that is filled down or
/// has a running balance may be blank in postings too, so it plays none.
class column_roles {
 public:
  explicit column_roles(header const& columns) : columns_{columns} {
    for (std::size_t key : columns.keys) {
      auto const* const made = columns.derivation(key);
      if (made != nullptr && made->length) key = made->source;
      if (key < columns.names.size() && !columns.is_filled_down(key) && !is_key(key)) {
        keys_.push_back(key);
      }
    }
    for (std::size_t column = columns.names.size(); column-- > 0;) {
      if (columns.is_money(column) || may_be_blank(column)) continue;
      if (!lead_ || !columns.names[column].empty() || columns.names[*lead_].empty()) lead_ = column;
    }
  }

  /// The first column with a name and no amounts, where a posting has its date or account.
  [[nodiscard]] bool is_lead(std::size_t column) const noexcept { return column == lead_; }
  [[nodiscard]] std::optional<std::size_t> lead() const noexcept { return lead_; }
  [[nodiscard]] bool is_key(std::size_t column) const noexcept {
    return std::ranges::count(keys_, column) != 0;
  }
  [[nodiscard]] std::size_t key_count() const noexcept { return keys_.size(); }
  [[nodiscard]] bool may_be_blank(std::size_t column) const noexcept {
    return columns_.is_filled_down(column) || column == columns_.running;
  }
  /// SAP stars its total rows in its first column, or in one of its margin that has no name.
  [[nodiscard]] bool may_hold_stars(std::size_t column) const noexcept {
    return is_lead(column) || (column < lead_.value_or(1) && columns_.names[column].empty());
  }

 private:
  header const& columns_;
  std::vector<std::size_t> keys_;
  std::optional<std::size_t> lead_;
};

/// The cells of a row, but for its amounts.
struct row_profile {
  std::size_t blanks = 0;
  std::size_t numbers = 0;
  std::size_t words = 0;  ///< Cells of text that is no label.
  std::size_t blank_keys = 0;
  bool blank_lead = false;
  bool labelled_lead = false;
  bool starred = false;
  label best = label::none;
  std::string_view label_text;

  void add(std::string_view cell, std::size_t column, column_roles const& roles) {
    starred = starred || (roles.may_hold_stars(column) && trim(cell).starts_with('*'));
    if (trim(cell).empty()) {
      blanks += roles.may_be_blank(column) ? 0 : 1;
      blank_keys += roles.is_key(column) ? 1 : 0;
      blank_lead = blank_lead || roles.is_lead(column);
    } else if (label const found = label_of(cell); found != label::none) {
      if (found > best) label_text = cell;
      best = std::max(best, found);
      labelled_lead = labelled_lead || roles.is_lead(column) || roles.may_be_blank(column);
    } else {
      ++(is_amount(cell) ? numbers : words);
    }
  }

  [[nodiscard]] bool is_total(std::size_t keys) const noexcept {
    bool const lacks_its_place = blank_lead && blank_keys == keys;
    // One empty cell beside a number may be a posting that has a document number and no memo.
    bool const is_bare = words == 0 && blanks >= (numbers == 0 ? 1 : 2);
    if (best == label::none) return is_bare && lacks_its_place;
    return best == label::whole || is_bare || (words == 0 && (blank_lead || blank_keys > 0)) ||
           (words == 1 && keys != 0 && lacks_its_place);
  }

  [[nodiscard]] bool is_full() const noexcept {
    return !blank_lead && blank_keys == 0 && words > 0 && (!labelled_lead || blanks == 0);
  }

  [[nodiscard]] bool is_suspect() const noexcept {
    return (best != label::none || starred) && (words == 0 || blanks > 0);
  }

  [[nodiscard]] bool is_doubtful_end() const noexcept {
    return best != label::none || blank_lead || blank_keys > 0 ||
           (blanks > 0 && blanks >= words + numbers);
  }

  [[nodiscard]] std::optional<row_kind> kind(std::size_t keys) const noexcept {
    if (best == label::opening) return row_kind::opening;
    if (best == label::closing) return row_kind::closing;
    if (is_total(keys)) return row_kind::total;
    return is_suspect() ? std::optional{row_kind::suspect} : std::nullopt;
  }
};

/// Every row that may be special, and few others. Also profiles the row `last`, and counts the
/// empty cells of each row up to it.
std::vector<std::size_t> find_candidates(grid const& rows, header const& columns,
                                         column_roles const& roles, std::size_t last,
                                         row_profile& of_last, std::vector<std::uint32_t>& empty) {
  static label_sieve const sieve;
  std::vector<std::size_t> found;
  std::vector<std::string_view> cells;
  for (std::size_t column = 0; column < columns.names.size(); ++column) {
    if (columns.is_money(column)) continue;
    rows.gather(column, cells);
    of_last.add(cells[last], column, roles);
    auto const look = [&](std::size_t row) __attribute__((noinline)) {
      if (label_of(cells[row]) != label::none ||
          (roles.is_lead(column) && trim(cells[row]).empty()) ||
          (roles.may_hold_stars(column) && trim(cells[row]).starts_with('*'))) {
        found.push_back(row);
      }
    };
    auto const visit = [&](auto may_matter) {
      std::uint32_t* const gaps = empty.data();
      bool const counts_gaps = !columns.is_filled_down(column);
      for (std::size_t row = 0; row <= last; ++row) {
        if (cells[row].empty() || cells[row].front() == ' ')
          gaps[row] += counts_gaps && trim(cells[row]).empty() ? 1 : 0;
        if (may_matter(cells[row])) look(row);
      }
    };
    if (roles.is_lead(column) || roles.may_be_blank(column)) {
      visit([](std::string_view cell) {
        return cell.empty() || cell.front() == '*' || !is_graphic(cell.back()) ||
               sieve.may_begin(cell) || sieve.may_end(cell);
      });
    } else if (roles.may_hold_stars(column)) {
      visit([](std::string_view cell) { return cell.starts_with('*') || sieve.may_begin(cell); });
    } else {
      visit([](std::string_view cell) { return sieve.may_begin(cell); });
    }
  }
  return found;
}

/// Of the rows that are no other kind.
void add_sparse_rows(row_survey& found, std::span<std::uint32_t const> gaps, std::size_t least_gaps,
                     std::function<bool(std::size_t row)> const& has_amount) {
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row] >= least_gaps && has_amount(row) &&
        !std::ranges::binary_search(found.rows, row, {}, &found_row::row)) {
      found.sparse_rows.push_back(row);
    }
  }
  auto const others = std::ssize(found.rows);
  for (std::size_t i = 0; i < std::min(found.sparse_rows.size(), judged_sparse_rows); ++i)
    found.rows.push_back({found.sparse_rows[i], row_kind::sparse});
  std::ranges::inplace_merge(found.rows, found.rows.begin() + others, {}, &found_row::row);
}

}  // namespace

survey_limits limits_of_survey(header const& columns, std::size_t usual_cells) {
  survey_limits limits{column_roles{columns}.lead().value_or(0)};
  if (usual_cells >= 2)
    limits.sparse_gaps = columns.names.size() - columns.money().size() - usual_cells / 2;
  return limits;
}

row_survey survey_rows(grid const& rows, header const& columns, std::size_t usual_cells,
                       std::function<bool(std::size_t row)> const& has_amount) {
  std::size_t filled = rows.size();
  while (filled > 0 && !has_amount(filled - 1)) --filled;
  if (filled == 0) return {};
  column_roles const roles{columns};
  row_profile of_last;
  std::vector<std::uint32_t> gaps(filled);
  std::vector<std::size_t> candidates =
      find_candidates(rows, columns, roles, filled - 1, of_last, gaps);
  std::set<std::size_t> sums;
  for (std::size_t const column : columns.money())
    std::ranges::copy(rows.find_sums(column), std::inserter(sums, sums.end()));
  candidates.insert(candidates.end(), sums.begin(), sums.end());
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  std::erase_if(candidates, std::not_fn(has_amount));

  std::vector<row_profile> profiles(candidates.size());
  std::vector<std::string_view> cells;
  for (std::size_t column = 0; !candidates.empty() && column < columns.names.size(); ++column) {
    if (columns.is_money(column)) continue;
    rows.gather(column, cells);
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      profiles[index].add(cells[candidates[index]], column, roles);
    }
  }

  row_survey found{{}, true, {}};
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    row_profile const& profile = profiles[index];
    auto const kind = profile.kind(roles.key_count());
    if (sums.contains(candidates[index]) && profile.best < label::opening) {
      found.rows.push_back({candidates[index], row_kind::total});
      continue;
    }
    if (!kind || (columns.holds_sums && profile.best != label::whole)) continue;
    bool const is_unclear = kind == row_kind::total && profile.is_full();
    found.rows.push_back({candidates[index], *kind, is_unclear ? profile.label_text : ""});
  }
  bool const ends_in_posting = found.rows.empty() || found.rows.back().row != filled - 1 ||
                               found.rows.back().kind == row_kind::suspect;
  if (ends_in_posting && !columns.holds_sums) found.last_posting = filled - 1;
  found.is_last_doubtful = of_last.is_doubtful_end();
  if (usual_cells >= 2)
    add_sparse_rows(found, gaps, limits_of_survey(columns, usual_cells).sparse_gaps, has_amount);
  return found;
}

}  // namespace crossfoot::ledger
