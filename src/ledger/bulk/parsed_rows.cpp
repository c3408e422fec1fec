#include "ledger/bulk/parsed_rows.hpp"

#include "core/host_hints.hpp"
#include "ledger/bulk/jobs.hpp"

#include <arrow/array.h>

namespace crossfoot::ledger {
namespace {

/// Returns whether any is `no_coefficient`. The loop has no branch, and runs in vector lanes.
CROSSFOOT_SIMD_CLONES
bool widen(std::int64_t const* narrow, std::size_t rows, int128* wide) noexcept {
  std::int64_t blanks = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    std::int64_t const is_blank = narrow[row] == no_coefficient ? -1 : 0;
    std::int64_t const low = narrow[row] & ~is_blank;
    std::int64_t const high = low >> 63;
    char* const halves = reinterpret_cast<char*>(wide + row);
    std::memcpy(halves, &low, sizeof low);
    std::memcpy(halves + sizeof low, &high, sizeof high);
    blanks |= is_blank;
  }
  return blanks != 0;
}

}  // namespace

void parsed_rows::set_amounts(std::size_t column, std::size_t side,
                              std::int64_t const* coefficients, int scale) {
  auto& [wide, nulls] = sides_.at(side);
  if (wide.size() < size_) wide.resize(size_);
  nulls.reset(size_);
  if (widen(coefficients, size_, wide.data())) {
    nulls.add_each(size_, [=](std::size_t row) { return coefficients[row] == no_coefficient; });
  }
  columns_[column] = arrow::MakeArray(
      arrow::ArrayData::Make(arrow::decimal128(arrow::Decimal128Type::kMaxPrecision, scale),
                             static_cast<std::int64_t>(size_),
                             {nulls.validity(), arrow::Buffer::Wrap(wide)}, nulls.count()));
}

void parsed_rows::set_text(std::size_t column, std::uint32_t const* codes,
                           std::shared_ptr<arrow::ArrayData> entries) {
  auto const coded = arrow::ArrayData::Make(arrow::dictionary(arrow::int32(), entries->type),
                                            static_cast<std::int64_t>(size_),
                                            {nullptr, arrow::Buffer::Wrap(codes, size_)}, 0);
  coded->dictionary = std::move(entries);
  columns_[column] = arrow::MakeArray(coded);
}

char const* parsed_rows::gather(std::size_t column, std::vector<std::string_view>& cells) const {
  arrow::ArrayData const& coded = *columns_[column]->data();
  auto const* const codes = coded.GetValues<std::int32_t>(1);
  auto const* const offsets = coded.dictionary->GetValues<std::int32_t>(1);
  char const* const bytes = coded.dictionary->GetValues<char>(2);
  cells.resize(size_);
  for (std::size_t row = 0; row < size_; ++row) {
    cells[row] = {bytes + offsets[codes[row]], bytes + offsets[codes[row] + 1]};
  }
  return bytes;
}

}  // namespace crossfoot::ledger
