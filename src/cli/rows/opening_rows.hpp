// The opening rows of statements, as `balance` uses them.
#pragma once

#include "cli/rows/kept_rows.hpp"

namespace crossfoot::cli {

/// An opening row starts its group's balance, unless earlier rows or `opening` have done so. This
/// drops the rows that only restate a balance, and warns if one of them states another figure.
void settle_opening_rows(std::span<kept_file> files, std::span<postings const> opening,
                         reading_options const& reading);

}  // namespace crossfoot::cli
