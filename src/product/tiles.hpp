// The exact sums of a matrix product, a tile at a time, in a bounded amount of memory.
#pragma once

#include "product/blas.hpp"
#include "product/operand.hpp"
#include "product/tile_ref.hpp"

namespace crossfoot::detail {

/// Pairs each line of `a` with each line of `b`. If they are one object, only the cells with j <= i
/// are worked out. The sums of a tile last until `finish` returns.
void for_each_tile(backend& on, blas library, product_operand& a, product_operand& b,
                   std::function<void(tile_ref const&)> const& finish);

/// Throws for a cell that failed, counted row by row. `subject` is, say, "the product".
[[noreturn]] void throw_for_cell(char const* operation, std::string const& subject,
                                 job_failure failure, std::size_t columns, type result);

}  // namespace crossfoot::detail
