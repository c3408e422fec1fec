#include "accumulator/lanes_samples.hpp"

namespace crossfoot::test {

known_sum& known_sum::operator+=(known_sum const& other) {
  value += other.value;
  for (int i = 0; i < 4; ++i) counts[i] += other.counts[i];
  return *this;
}

known_sum known_sum::times(big const& copies) const {
  known_sum all = *this;
  all.value *= copies;
  for (big& count : all.counts) count *= copies;
  return all;
}

std::ostream& operator<<(std::ostream& out, known_sum const& sum) {
  out << sum.value << " with counts";
  for (big const& count : sum.counts) out << ' ' << count;
  return out;
}

known_sum contents_of(std::span<std::uint64_t const, 4> counts,
                      std::span<std::uint64_t const> words) {
  known_sum sum{0, {counts[0], counts[1], counts[2], counts[3]}};
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    sum.value = sum.value * (big{1} << 64) + static_cast<std::int64_t>(*word);
  }
  return sum;
}

known_sum any_rows(type of, std::function<void(void const* value, bool subtract)> const& add) {
  random_values random;
  sample_column column = any_column(of, random.below(8), {.nulls = false});
  bool const has_invalid = of.id() >= type_id::decimal32;
  if (has_invalid && column.size() != 0 && random.one_in(8)) column.spoil(0, random);
  big const unit = of == type::float32() ? big{1} << (1074 - 149) : big{1};
  known_sum sum;
  for (std::size_t i = 0; i < column.size(); ++i) {
    bool const subtract = random.one_in(3);
    add(column.bits(i).data(), subtract);
    exact row = *column[i];
    if (subtract) row = {-row.value, row.undefined, row.minus_infinity, row.plus_infinity};
    sum += {row.value / unit, {1, +row.undefined, +row.plus_infinity, +row.minus_infinity}};
  }
  return sum;
}

}  // namespace crossfoot::test
