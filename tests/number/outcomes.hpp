// Formats and outcomes as the oracle sees them.
#pragma once

#include "support/values.hpp"

namespace crossfoot::test {

/// Of any width and scale, in this radix.
detail::format any_format(random_values& random, int radix);
rounding any_mode(random_values& random);
big largest_coefficient(detail::format const& type);

/// A coefficient or a failure, in words that an assertion can compare and show.
std::string shown(detail::outcome const& result);
std::string shown(errc failure);

/// What `shown` must give for `units` of the last place of `to`, rounded once.
std::string expected_outcome(rational const& units, detail::format const& to, rounding mode);

/// The square root of `square` if that is a multiple of 1/2; otherwise a number that lies between
/// the same two multiples, and so rounds as the root does.
rational root_for_rounding(rational const& square);

/// For a finite value.
rational binary_value(double value);
/// The value of the shortest digits, from `std::to_chars`.
template <class Float>
rational shortest_value(Float value);

}  // namespace crossfoot::test
