// Lets fmt print fixed-point values. crossfoot.hpp includes this if fmt was included before it.
#pragma once

#include <crossfoot/number/formatter.hpp>

#include <fmt/format.h>

template <class Coefficient, int Radix, int Scale>
struct fmt::formatter<crossfoot::fixed<Coefficient, Radix, Scale>>
    : crossfoot::detail::fixed_formatter<crossfoot::fixed<Coefficient, Radix, Scale>,
                                         fmt::format_error> {};
