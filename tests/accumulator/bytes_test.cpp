#include <crossfoot/accumulator/bytes.hpp>

#include "accumulator/lanes_samples.hpp"

#include <boost/crc.hpp>

namespace crossfoot::test {
namespace {

using byte_string = std::vector<std::byte>;

void append(byte_string& bytes, big const& value, std::size_t size) {
  bytes.resize(bytes.size() + size);
  to_bytes(value, &bytes[bytes.size() - size], size);
}

/// The fields of docs/formats.md.
struct fields {
  int family, size, scale;
  known_sum sum{};
  std::size_t total_size = 24;
  int version = 1;

  [[nodiscard]] byte_string write() const {
    byte_string bytes;
    for (char const letter : std::string{"CFAC"}) append(bytes, letter, 1);
    append(bytes, version, 2);
    append(bytes, family, 1);
    append(bytes, size, 1);
    append(bytes, scale, 4);
    for (big const& count : sum.counts) append(bytes, count, 8);
    append(bytes, sum.value, total_size);
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    append(bytes, crc.checksum(), 4);
    return bytes;
  }
};

byte_string expected_bytes(type of, known_sum const& sum) {
  auto const size = static_cast<int>(of.size());
  if (is_float(of)) return fields{2, size, 0, sum, size == 4 ? 48U : 272U}.write();
  int const family = of.id() <= type_id::int64 ? 1 : radix_of(of) == 10 ? 3 : 4;
  return fields{family, size, of.scale(), sum}.write();
}

byte_string from_hex(std::string const& text) {
  byte_string bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    append(bytes, std::stoi(text.substr(i, 2), nullptr, 16), 1);
  }
  return bytes;
}

template <class T = decimal<2>>
testing::AssertionResult is_refused(byte_string const& bytes, std::string const& text,
                                    errc code = errc::bad_bytes) {
  return fails_with(code, text, [&] { std::ignore = crossfoot::from_bytes<T>(bytes); });
}

fields const money{3, 16, 2, {-3001, {2, 0, 0, 0}}};

TEST(Bytes, DependOnlyOnTypeCountsAndTotalAndComeBack) {
  property([] {
    for_each_kind([]<class T>(T) {
      auto const [total, known] = any_sum<T>(64);
      byte_string const bytes = expected_bytes(type::of<T>(), known);
      RC_ASSERT(static_cast<bool>(to_bytes(total) == bytes));
      RC_ASSERT(static_cast<bool>(crossfoot::from_bytes<T>(bytes) == total));
    });
  });
}

// Stored bytes outlive the library that wrote them. Never edit these samples.
TEST(Bytes, ReadVersion1) {
  byte_string const decimals = from_hex(
      "434641430100031002000000020000000000000000000000000000000000000000000000"
      "000000000000000047f4ffffffffffffffffffffffffffffffffffffffffffff4b11415a");
  accumulator<decimal<2>> prices;
  (prices += decimal<2>::parse("19.99")) -= decimal<2>{50};
  EXPECT_TRUE(crossfoot::from_bytes<decimal<2>>(decimals) == prices);

  byte_string const floats = from_hex(
      "434641430100020400000000040000000000000001000000000000000100000000000000"
      "0000000000000000ffffffffffffffffffffffffffffffffffff2f000000000000000000"
      "000000000000000000000000000000000000000002e12249");
  accumulator<float> readings;
  for (float const x : {1.5F, -0x1p-149F, HUGE_VALF, NAN}) readings += x;
  EXPECT_TRUE(crossfoot::from_bytes<float>(floats) == readings);
}

TEST(Bytes, HoldTheLargestTotalsAndOneOfTooManyRows) {
  using widest = binary_fixed<-128>;
  for (int const sign : {-1, 1}) {
    big const rows = power(2, 64) - 1;
    fields const stored{4, 16, -128, {sign * rows * (power(2, 127) - 1), {rows, 0, 0, 0}}};
    auto total = crossfoot::from_bytes<widest>(stored.write());
    EXPECT_EQ(contents_of(total), stored.sum);
    EXPECT_TRUE(to_bytes(total) == stored.write());
    total += total;
    EXPECT_TRUE(crossfoot::from_bytes<widest>(to_bytes(total)) == total);
  }
}

TEST(Bytes, RefuseEveryFlippedBit) {
  for (std::size_t bit = 0; bit < 8 * money.write().size(); ++bit) {
    byte_string bytes = money.write();
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
    EXPECT_TRUE(is_refused(bytes, bit < 32 ? "not the bytes of an accumulator" : "damaged"));
  }
}

TEST(Bytes, RefuseEveryOtherLength) {
  byte_string bytes = money.write();
  bytes.emplace_back();
  EXPECT_TRUE(is_refused(bytes, "damaged"));
  bytes.pop_back();
  while (!bytes.empty()) {
    bytes.pop_back();
    EXPECT_TRUE(is_refused(bytes, "cut short"));
  }
  EXPECT_TRUE(is_refused(fields{3, 16, 2, {}, 23}.write(), "cut short"));
  EXPECT_TRUE(is_refused(fields{3, 16, 2, {}, 25}.write(), "past the end"));
}

TEST(Bytes, RefuseOtherVersions) {
  EXPECT_TRUE(is_refused(fields{9, 9, 9, {}, 100, 2}.write(),
                         "version 2, but this crossfoot reads version 1; use a newer"));
  EXPECT_TRUE(is_refused(fields{3, 16, 2, {}, 24, 0}.write(), "version 0"));
}

TEST(Bytes, RefuseAnotherTypeByName) {
  constexpr errc code = errc::bad_argument;
  EXPECT_TRUE(is_refused<decimal<3>>(money.write(), "decimal(38, 2), not of decimal(38, 3)", code));
  EXPECT_TRUE(is_refused<decimal64<2>>(money.write(), "not of decimal(18, 2)", code));
  EXPECT_TRUE(is_refused<binary_fixed<2>>(money.write(), "not of binary_fixed(2)", code));
  EXPECT_TRUE(is_refused<double>(to_bytes(accumulator<float>{}), "float32, not of float64", code));
  EXPECT_TRUE(is_refused<decimal64<0>>(to_bytes(accumulator<std::int64_t>{}), "int64, not", code));
}

TEST(Bytes, RefuseATypeThatDoesNotExist) {
  constexpr int types[][3] = {{0, 16, 2}, {5, 16, 2},  {1, 16, 0},   {1, 8, 1},
                              {2, 2, 0},  {2, 4, 1},   {3, 32, 2},   {3, 16, 77},
                              {4, 8, 2},  {3, 4, -77}, {4, 16, 129}, {3, 16, INT32_MIN}};
  for (auto const& [family, size, scale] : types) {
    EXPECT_TRUE(is_refused(fields{family, size, scale}.write(), "does not have"));
  }
}

TEST(Bytes, RefuseAStateThatNoRowsGive) {
  big const rows = power(2, 64) - 1;
  known_sum const states[] = {{1, {0, 0, 0, 0}},
                              {-power(10, 38), {1, 0, 0, 0}},
                              {power(2, 191) - 1, {rows, 0, 0, 0}},
                              {-power(2, 191), {rows, 0, 0, 0}},
                              {0, {1, 2, 0, 0}},
                              {0, {1, 0, 1, 0}}};
  for (known_sum const& state : states) {
    EXPECT_TRUE(is_refused(fields{3, 16, 2, state}.write(), "no rows of decimal(38, 2)"));
  }
}

}  // namespace
}  // namespace crossfoot::test
