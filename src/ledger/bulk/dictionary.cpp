#include "ledger/bulk/dictionary.hpp"

#include "ledger/bulk/jobs.hpp"
#include "ledger/cells/text.hpp"

#include <arrow/array/data.h>

#include <numeric>

namespace crossfoot::ledger {
namespace {

/// After each stretch that brings a new cell, the rules go through all the entries again. With a
/// third as many entries as a stretch has lines, that should cost what the device saves.
constexpr std::size_t most_entries = 1 << 15;
static_assert(most_entries * parse_lines::longest_line <= INT32_MAX, "the offsets have 32 bits");

}  // namespace

bool cell_dictionary::encode(detail::text_ref const& cells, std::size_t rows,
                             std::uint32_t* codes) {
  index_.encode(cells, rows, codes);
  if (index_.size() > most_entries) return false;
  return index_.size() < offsets_.size() || fetch_new_entries();
}

bool cell_dictionary::fetch_new_entries() {
  detail::backend& on = index_.prints().on();
  std::vector<std::uint32_t> added(index_.size() + 1 - offsets_.size());
  std::iota(added.begin(), added.end(), static_cast<std::uint32_t>(offsets_.size() - 1));
  auto const codes = on.make<std::uint32_t>(added.size());
  on.copy_in(codes.get(), added.data(), added.size() * sizeof added[0]);
  detail::text_column const texts = index_.decode(on, codes.get(), added.size());
  std::vector<std::int32_t> offsets(added.size() + 1);
  on.copy_out(offsets.data(), texts.offsets(), offsets.size() * sizeof offsets[0]);
  std::string cells(offsets.back(), '\0');
  on.copy_out(cells.data(), texts.bytes(), cells.size());

  bytes_.resize(bytes_.size() + cells.size());
  for (std::size_t index = 0; index < added.size(); ++index) {
    std::string_view const cell{cells.data() + offsets[index], cells.data() + offsets[index + 1]};
    if (!is_ascii(cell) && !is_utf8(cell)) return false;
    char const* const end = copy_with_single_quotes(cell, &bytes_[offsets_.back()]);
    offsets_.push_back(static_cast<std::int32_t>(end - bytes_.data()));
  }
  bytes_.resize(offsets_.back());
  entries_ = arrow::ArrayData::Make(
      arrow::utf8(), std::ssize(offsets_) - 1,
      {nullptr, arrow::Buffer::FromVector(offsets_), arrow::Buffer::FromString(bytes_)}, 0);
  return true;
}

}  // namespace crossfoot::ledger
