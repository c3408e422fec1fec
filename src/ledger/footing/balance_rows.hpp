// Checks a statement's opening and closing balances against the postings between them.
#pragma once

#include "ledger/footing/special_rows.hpp"

namespace crossfoot::ledger {

/// A closing balance must equal the balance before it plus the postings since. That earlier balance
/// is an opening one, the last closing one, or zero. A file may also run from the bottom up.
class balance_rows {
 public:
  explicit balance_rows(footing_rules rules) noexcept : rules_{rules} {}

  /// Rows come in order, with sums and counts from the file's start.
  void add(special_row row);

  /// Sorts the rows into those that are left out and those that count.
  [[nodiscard]] std::optional<fault> settle(side_sums const& postings, precision decimals,
                                            held_rows& held);

  // After `settle`.
  [[nodiscard]] std::vector<diagnostic> remarks(std::string_view unit) const;
  [[nodiscard]] bool has_lone_opening() const noexcept { return has_lone_opening_; }
  [[nodiscard]] bool has_paired_opening() const noexcept { return has_paired_opening_; }
  [[nodiscard]] bool is_newest_first() const noexcept { return is_newest_first_; }
  [[nodiscard]] bool has_summary() const noexcept { return has_summary_; }

 private:
  /// Rows of one kind with no posting between them, such as one for each currency, are one balance.
  struct balance {
    row_kind kind;
    line_number line;
    exact_total value;
    exact_total before;             ///< The net of the postings above it,
    std::uint64_t postings_before;  ///< and their number.
    std::vector<text_grid::row> rows;
    bool is_paired = false;
  };

  [[nodiscard]] bool closes(balance const& closing, exact_total const& expected) const noexcept;
  /// Replaces any earlier pairing. If it `checks`, a balance that does not agree is a fault.
  [[nodiscard]] std::optional<fault> pair_up(bool from_bottom, bool checks = true);
  [[nodiscard]] bool opens_with_closing_words(bool from_bottom);

  footing_rules rules_;
  std::vector<balance> balances_;
  exact_total postings_{};
  precision decimals_;
  std::vector<line_number> left_out_;
  std::vector<line_number> counted_;
  bool is_newest_first_ = false;
  bool has_summary_ = false;
  bool has_lone_opening_ = false;
  bool has_paired_opening_ = false;
};

}  // namespace crossfoot::ledger
