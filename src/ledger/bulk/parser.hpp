// Parses a long stretch of CSV on a device. It reads only the lines that the host's parser and the
// survey would surely pass without a word, and hands the others back as text.
#pragma once

#include "ledger/bulk/device.hpp"
#include "ledger/bulk/parsed_rows.hpp"
#include "ledger/bulk/plan.hpp"

namespace crossfoot::ledger {

/// For one worker and one file. It must live and die on the worker's thread, which owns its stream.
class bulk_parser {
 public:
  /// Some consecutive lines.
  struct piece {
    std::string_view text;
    bool is_parsed;
    std::size_t first_line;  ///< In the stretch.
    std::size_t lines;
  };

  /// Gives the forms of the amounts that the worker has read so far, by side.
  using form_source = std::function<std::array<amount_form, 2>()>;

  bulk_parser(bulk_device& device, bulk_plan plan, form_source forms);
  bulk_parser(bulk_parser const&) = delete;
  ~bulk_parser();

  /// Where to read the next stretch. Empty if the host is to parse it.
  [[nodiscard]] std::span<char> room();

  /// `lines` lie in the room, and end in LF. Returns false if the host must parse them all.
  [[nodiscard]] bool parse(std::string_view lines, char delimiter);

  // Of the last stretch.
  /// In order. No parsed piece has an amount after the last piece of text, since the file's last
  /// posting must be surveyed.
  [[nodiscard]] std::span<piece const> pieces() const noexcept { return pieces_; }
  /// Good until the next call.
  [[nodiscard]] grid const& rows_of(piece const& parsed, line_number first_line);

 private:
  struct on_device;

  template <class Step>
  bool attempt(Step step);
  [[nodiscard]] bool run_jobs(std::string_view lines, char delimiter);
  void leave_last_posting_to_host();
  void cut_into_pieces(std::string_view lines);

  bulk_device& device_;
  bulk_plan plan_;
  form_source form_source_;
  std::optional<workspace> space_;
  std::unique_ptr<on_device> resident_;
  bool has_given_up_ = false;

  std::array<amount_form, 2> forms_{};
  std::size_t lines_ = 0;
  std::span<line_slice> slices_;  ///< This and the next two lie in the workspace.
  std::int64_t const* coefficients_ = nullptr;
  std::uint32_t const* codes_ = nullptr;
  std::vector<piece> pieces_;
  parsed_rows rows_;
};

}  // namespace crossfoot::ledger
