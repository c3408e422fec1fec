// Stored accumulators are accepted just when docs/formats.md allows them, and are written back
// byte for byte. Lanes give the total that they spell, or an invalid one.
//
// Input: stored bytes without their checksum, which also serve as lanes.
#include "numbers.hpp"

#include <crossfoot/accumulator/bytes.hpp>
#include <crossfoot/accumulator/lanes.hpp>

#include <boost/crc.hpp>

namespace crossfoot::fuzz::saved_sum {

using bytes = std::vector<std::byte>;
constexpr std::size_t counts_at = 12;
constexpr std::size_t sum_at = 44;

bytes sealed(std::string_view body) {
  boost::crc_32_type crc;
  crc.process_bytes(body.data(), body.size());
  bytes whole;
  for (char const byte : body) whole.push_back(static_cast<std::byte>(byte));
  for (int i = 0; i < 4; ++i) whole.push_back(static_cast<std::byte>(crc.checksum() >> 8 * i));
  return whole;
}

/// The largest size of a value, in the unit of its sum. Zero if there is no such type.
big largest_value(int family, int size, std::int64_t scale) {
  bool const is_narrow = size == 4 || size == 8;
  if (family == 1 && is_narrow && scale == 0) return big{1} << (8 * size - 1);
  if (family == 2 && size == 4 && scale == 0) return ((big{1} << 24) - 1) << 253;
  if (family == 2 && size == 8 && scale == 0) return ((big{1} << 53) - 1) << 2045;
  if (family == 3 && (is_narrow || size == 16) && std::abs(scale) <= 76) {
    return test::power(10, size == 16 ? 38 : size / 4 * 9) - 1;
  }
  return family == 4 && size == 16 && std::abs(scale) <= 128 ? (big{1} << 127) - 1 : big{0};
}

bool is_allowed(input from) {
  if (from.text(4) != "CFAC" || from.number<std::uint16_t>() != 1) return false;
  int const family = from.number();
  int const size = from.number();
  big const largest = largest_value(family, size, from.number<std::int32_t>());
  big counts[4];
  for (big& count : counts) count = from.number<std::uint64_t>();
  std::string_view const sum = from.text();
  if (largest == 0 || sum.size() != (family != 2 ? 24U : size == 4 ? 48U : 272U)) return false;
  if (family != 2 && counts[2] + counts[3] != 0) return false;
  if (counts[0] == UINT64_MAX && counts[1] == big{1} << 63) return true;
  big const finite_rows = counts[0] - counts[1] - counts[2] - counts[3];
  return abs(test::from_bytes(sum.data(), sum.size())) <= finite_rows * largest;
}

template <class T>
void check_bytes(bytes const& stored, detail::value_format const& type) {
  if (type != detail::value_format::of<T>()) return;
  accumulator<T> const total = from_bytes<T>(stored);
  FUZZ_REQUIRE(to_bytes(total) == stored);
  std::int64_t lanes[lane_count<T>];
  to_lanes(total, lanes);
  FUZZ_REQUIRE(from_lanes<T>(lanes) == total);

  accumulator<T> twice = total;
  twice += total;
  FUZZ_REQUIRE(from_bytes<T>(to_bytes(twice)) == twice);
  for (std::int64_t& lane : lanes) lane *= 2;
  FUZZ_REQUIRE(total.count() > INT64_MAX || from_lanes<T>(lanes) == twice);
}

template <class T>
void check_lanes(input from) {
  std::int64_t lanes[lane_count<T>];
  for (std::int64_t& lane : lanes) lane = from.number<std::int64_t>();
  accumulator<T> const total = from_lanes<T>(lanes);
  bytes const stored = to_bytes(total);
  FUZZ_REQUIRE(from_bytes<T>(stored) == total);
  if (total.count() == 1 && total.invalid_count() + total.nan_count() == 1) return;
  auto const joined = [&](std::size_t first, std::size_t end) {
    big value;
    while (end > first) value = value * test::power(2, 32) + lanes[--end];
    return value;
  };
  for (std::size_t i = 0; i < 4; ++i) {
    FUZZ_REQUIRE(joined(1 + 2 * i, 3 + 2 * i) ==
                 test::from_bytes(&stored[counts_at + 8 * i], 8, false));
  }
  FUZZ_REQUIRE(joined(9, lane_count<T>) ==
               test::from_bytes(&stored[sum_at], stored.size() - sum_at - 4));
}

void check(input const from) {
  check_lanes<decimal<2>>(from);
  check_lanes<float>(from);
  bytes const stored = sealed(input{from}.text());
  try {
    detail::value_format const type = detail::decode_sum(stored).type;
    FUZZ_REQUIRE(is_allowed(from));
    check_bytes<decimal<2>>(stored, type);
    check_bytes<std::int64_t>(stored, type);
    check_bytes<float>(stored, type);
    check_bytes<double>(stored, type);
  } catch (error const& cause) {
    FUZZ_REQUIRE(cause.code() == errc::bad_bytes && !is_allowed(from));
  }
}

}  // namespace crossfoot::fuzz::saved_sum

#ifndef CROSSFOOT_REPLAY
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  crossfoot::fuzz::saved_sum::check({data, size});
  return 0;
}
#endif
