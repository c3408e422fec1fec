// What every fuzz target needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

/// Aborts in every build type, which is how libFuzzer learns of a failure.
#define FUZZ_REQUIRE(...) \
  ((__VA_ARGS__) ? void() : ::crossfoot::fuzz::broken(#__VA_ARGS__, __FILE__, __LINE__))

namespace crossfoot::fuzz {

[[noreturn]] inline void broken(char const* invariant, char const* file, int line) {
  std::fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, invariant);
  std::abort();
}

/// Hands out an input from its front. Past its end, numbers are zero and text is empty.
class input {
 public:
  input(std::uint8_t const* data, std::size_t size)
      : rest_{reinterpret_cast<char const*>(data), size} {}

  std::string_view text(std::size_t most = std::string_view::npos) {
    std::string_view const front = rest_.substr(0, most);
    rest_.remove_prefix(front.size());
    return front;
  }

  /// Little-endian.
  template <class Integer = std::uint8_t>
  Integer number() {
    Integer value = 0;
    text(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  /// Takes one byte, or two for a range that needs them.
  int between(int first, int last) {
    int const drawn = last - first < 256 ? number() : number<std::uint16_t>();
    return first + drawn % (last - first + 1);
  }

  template <class Value, std::size_t Size>
  Value one_of(Value const (&values)[Size]) {
    return values[between(0, Size - 1)];
  }

 private:
  std::string_view rest_;
};

/// The pieces between any of `separators`. There is at least one.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (;; text.remove_prefix(pieces.back().size() + 1)) {
    pieces.push_back(text.substr(0, text.find_first_of(separators)));
    if (pieces.back().size() == text.size()) return pieces;
  }
}

}  // namespace crossfoot::fuzz
