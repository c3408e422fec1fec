// A sum that is read after every term, as a scan needs.
#pragma once

#include <crossfoot/accumulator/product.hpp>

namespace crossfoot::detail {

/// Of fixed-point terms. Two's complement is the cheaper form to read.
template <class Storage>
class running_sum {
 public:
  CROSSFOOT_INLINE explicit constexpr running_sum(sum_state<Storage> const& start) noexcept {
    auto const total = start.value();
    value = negate_if(total.template whole<3>(), total.negative);
    kind = total.kind;
  }

  CROSSFOOT_INLINE constexpr void clear() noexcept {
    value = {};
    kind = special::none;
  }

  CROSSFOOT_INLINE constexpr void add(fixed_term const& x) noexcept {
    value = value + sign_extend<3>(x.value);
    if (x.kind != special::none) kind = x.kind;
  }

  wide<3> value{};
  special kind = special::none;
};

/// Of floats. It knows which words are in use, so reading costs the same at any width.
template <binary_float Float>
class running_sum<Float> {
  static constexpr int words = sum_state<Float>::word_count;

 public:
  CROSSFOOT_INLINE explicit constexpr running_sum(sum_state<Float> const& start) noexcept
      : met_{start.met()} {
    for (int i = 0; i < words; ++i) {
      words_[i] = start.words[i];
      if (words_[i] == 0) continue;
      lowest_ = lesser(lowest_, i);
      highest_ = i;
    }
  }

  CROSSFOOT_INLINE constexpr void clear() noexcept {
    for (int i = lowest_; i <= highest_; ++i) words_[i] = 0;
    lowest_ = words;
    highest_ = -1;
    met_ = 0;
  }

  CROSSFOOT_INLINE constexpr void add(term_t<Float> const& x) noexcept {
    met_ |= only(x.kind);
    if (is_zero(x.value)) return;
    auto const run = cut_term<std::uint64_t, 2>(x);
    add_digits(words_ + run.first, 1, words - run.first, run.digits, plain_add{});
    lowest_ = lesser(lowest_, run.first);
    // A carry reaches at most one word past those that were in use.
    highest_ = lesser(greater(highest_, run.first + 1) + 1, words - 1);
    while (highest_ >= 0 && words_[highest_] == 0) --highest_;
  }

  template <binary_float Result>
  [[nodiscard]] CROSSFOOT_INLINE constexpr Result rounded() const noexcept {
    if (met_ != 0) return special_float<Result>(combined(met_));
    if (highest_ < 0) return from_bits<Result>(0);
    // The top two digits hold at least 63 bits. What follows is less than a unit, of either sign.
    std::uint64_t const next = highest_ > 0 ? words_[highest_ - 1] : 0;
    bool const negative = words_[highest_] >= top_bit<std::uint64_t>;
    truncated<2> top{negate_if(wide<2>{next, words_[highest_] + sign_fill(next)}, negative)};
    for (int i = highest_ - 2; i >= lowest_ && !top.inexact; --i) {
      top.inexact = words_[i] != 0;
      if (top.inexact && (words_[i] >= top_bit<std::uint64_t>) != negative)
        top.whole = top.whole - wide<2>{1, 0};
    }
    return round_to_float<Result>(top, 64 * (highest_ - 1) + ieee<Float>::unit, negative);
  }

 private:
  std::uint64_t words_[words];
  int lowest_ = words;
  int highest_ = -1;  ///< The top word that is not zero.
  special_set met_;
};

}  // namespace crossfoot::detail
