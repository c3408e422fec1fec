// Random values that crowd the places where arithmetic goes wrong.
#pragma once

#include "support/oracle.hpp"

namespace crossfoot::test {

/// Properties draw one seed from rapidcheck and expand it, because columns are long.
class random_values {
 public:
  /// In a property.
  random_values();
  explicit random_values(std::uint64_t seed) : engine_{seed} {}

  std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
  bool one_in(std::uint64_t chances) { return below(chances) == 0; }
  int between(int first, int last) { return first + static_cast<int>(below(last - first + 1)); }

  /// Often zero, all ones, a sign bit or the limb before it, since even bits rarely carry far.
  std::uint64_t limb();

  /// In [-limit, limit]: of any length, and often next to the limit or to a power of two or ten.
  big coefficient(big const& limit);

  /// With a biased exponent in [lowest, highest], and often few bits set, which makes ties.
  template <class Float>
  Float floating(int lowest, int highest);

  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
  std::uint64_t last_limb_ = 0;
};

}  // namespace crossfoot::test
