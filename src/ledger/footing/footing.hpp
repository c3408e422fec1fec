// Checks a file's own total rows against the rows that they cover.
#pragma once

#include "ledger/footing/balance_rows.hpp"
#include "ledger/footing/sparse_rows.hpp"

#include <set>

namespace crossfoot::ledger {

/// A total row covers the postings since the file's start or since an earlier total row, so totals
/// may nest. One that comes before all postings covers the whole file.
class footing {
 public:
  explicit footing(footing_rules rules) : rules_{rules}, balances_{rules} { open_section({}); }

  /// Parts come in order, with lines that count from the file's start.
  [[nodiscard]] std::optional<fault> add(part_footing part);
  [[nodiscard]] std::optional<fault> finish(precision decimals);

  [[nodiscard]] std::uint64_t posting_rows() const noexcept { return posting_rows_; }

  // After `finish`.
  [[nodiscard]] held_rows take_held();
  /// Says which rows were left out, and which count though they look special.
  [[nodiscard]] std::vector<diagnostic> remarks(std::string_view unit, bool is_filtered,
                                                bool keeps_sparse_rows) const;
  [[nodiscard]] balance_rows const& balances() const noexcept { return balances_; }

 private:
  /// From the file's start to some row. A total may or may not take in the balance rows.
  struct sums {
    side_sums postings;
    side_sums openings;
    side_sums closings;
  };
  /// The net and the first side of the postings before a section, and its index in `starts_`.
  using start_key = std::tuple<exact_total, exact_total, std::size_t>;

  [[nodiscard]] bool equals(special_row const& row, side_sums const& covered) const noexcept;
  [[nodiscard]] bool foots(special_row const& row, sums const& from, sums const& to) const noexcept;
  [[nodiscard]] std::optional<std::size_t> find_start(special_row const& row, sums const& to) const;
  [[nodiscard]] std::optional<fault> add_total(special_row const& row, sums const& so_far);
  [[nodiscard]] std::optional<fault> add_suspect(special_row& row, sums const& so_far);
  void skip_total(special_row const& row, sums const& so_far);
  [[nodiscard]] std::optional<fault> judge_last_row();
  void open_section(sums const& at, std::optional<std::size_t> after = {});
  [[nodiscard]] fault mismatch(special_row const& row, side_sums const& covered,
                               std::string_view rows) const;

  footing_rules rules_;
  sums sum_;
  std::uint64_t posting_rows_ = 0;
  std::vector<sums> starts_;  ///< Where a section that is still open may begin.
  std::set<start_key> index_;
  balance_rows balances_;
  std::optional<special_row> leading_;
  std::optional<special_row> last_posting_;
  bool is_last_doubtful_ = false;
  held_rows held_;
  std::uint64_t total_rows_ = 0;
  std::optional<line_number> last_total_;
  /// The last total that is not zero and follows postings. Its `before` is from the file's start.
  std::optional<special_row> bottom_total_;
  std::vector<line_number> skipped_suspects_;
  std::optional<line_number> unmarked_subtotals_;  ///< A skipped total that hints at some.
  std::vector<line_number> unfooted_;              ///< Totals that were skipped, and do not foot.
  side_sums unfooted_sum_;
  std::optional<line_number> wider_total_;  ///< It foots only with those rows as postings.
  sparse_rows sparse_;
};

}  // namespace crossfoot::ledger
