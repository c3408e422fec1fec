// Sums held as signed digits: the form of every accumulator and of every group's total.
//
// A sum is the total of word[i] * 2^(W i), each word read as signed. Zero bytes mean zero, equal
// sums have equal words, and a sum that wanders around zero does not ripple a borrow through all
// of them as two's complement would. A word is only ever added to, and whoever overflows it
// carries, so the same code serves plain memory and atomics.
#pragma once

#include <crossfoot/accumulator/term.hpp>

namespace crossfoot::detail {

/// Flipping this bit turns a signed word into an unsigned one that is 2^(W - 1) larger.
template <class Word>
inline constexpr Word top_bit = Word{1} << (8 * sizeof(Word) - 1);

/// Adds to a word that no other thread touches, and returns what it held.
struct plain_add {
  template <class Word>
  CROSSFOOT_INLINE constexpr Word operator()(Word* word, Word addend) const noexcept {
    Word const old = *word;
    *word = old + addend;
    return old;
  }
};

/// A two's complement number cut into words, the lowest of which belongs at word `first`.
template <class Word, int Count>
struct digit_run {
  Word digits[Count];
  int first;
};

/// The words that a term can touch.
template <class Word, class Term>
inline constexpr int digits_touched =
    divide_up<int>(Term::bits + (Term::floating ? 8 * sizeof(Word) - 1 : 0), 8 * sizeof(Word));

/// The lowest `Count` words of a term, shifted to a word boundary.
template <class Word, int Count, class Term>
CROSSFOOT_INLINE constexpr digit_run<Word, Count> cut_term(Term const& x) noexcept {
  constexpr int width = 8 * sizeof(Word);
  constexpr int per_limb = 64 / width;
  auto const value = sign_extend<divide_up(Count, per_limb)>(x.value);
  auto const position = Term::floating ? static_cast<unsigned>(x.position) : 0U;
  int const shift = static_cast<int>(position % width);
  digit_run<Word, Count> run{{}, static_cast<int>(position / width)};
  Word below = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < Count; ++i) {
    auto const word = static_cast<Word>(value[i / per_limb] >> (i % per_limb * width));
    if constexpr (width == 64) {
      run.digits[i] = funnel_left(word, below, shift);
    } else {
      run.digits[i] = static_cast<Word>((std::uint64_t{word} << 32 | below) << shift >> 32);
    }
    below = word;
  }
  return run;
}

/// Adds `run` to the words at `word`, `word + stride`, ..., of which `room` exist, at least as
/// many as the run has. Returns what carries out of the last: -1, 0 or 1.
template <class Word, int Count, class Stride, class Add>
CROSSFOOT_INLINE constexpr int add_digits(Word* word, Stride stride, int room,
                                          Word const (&run)[Count], Add add) noexcept {
  Word carry = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < Count; ++i) {
    Word const addend = run[i] + carry;
    Word const old = add(word + i * stride, addend) ^ top_bit<Word>;
    carry = (addend < carry) | (static_cast<Word>(old + addend) < addend);
  }
  int rest = static_cast<int>(carry) - static_cast<int>(run[Count - 1] >= top_bit<Word>);
  for (int i = Count; rest != 0 && i < room; ++i) {
    Word const old = add(word + i * stride, static_cast<Word>(rest));
    if (old != (rest > 0 ? top_bit<Word> - 1 : top_bit<Word>)) rest = 0;
  }
  return rest;
}

/// Adds signed `value` times 2^position to a sum of `count` words, modulo their range.
template <class Add>
CROSSFOOT_INLINE constexpr void add_shifted(std::uint64_t* words, std::size_t stride, int count,
                                            std::uint64_t value, int position, Add add) noexcept {
  auto const run = cut_term<std::uint64_t, 2>(term<64, 1>{{value}, position});
  if (value == 0 || run.first >= count) return;
  std::uint64_t* const word = words + static_cast<std::size_t>(run.first) * stride;
  if (run.first + 1 == count) {
    add(word, run.digits[0]);
  } else {
    add_digits(word, stride, count - run.first, run.digits, add);
  }
}

/// Calls `use` with the shortest run that holds `x`, out of a few sizes. Amounts are mostly far
/// narrower than their type, and each word saved is an atomic saved.
template <class Word, class Term, class Use>
CROSSFOOT_INLINE constexpr void with_digits(Term const& x, Use use) noexcept {
  constexpr int all = digits_touched<Word, Term>;
  if constexpr (!Term::floating && all > 1) {
    if (fits_signed<1>(x.value)) {
      if constexpr (sizeof(Word) == 4) {
        if (x.value[0] + top_bit<Word> <= ~Word{0}) return use(cut_term<Word, 1>(x));
      }
      return use(cut_term<Word, 8 / sizeof(Word)>(x));
    }
  }
  use(cut_term<Word, all>(x));
}

/// Word `index` of `value` as signed digits. The top two bits of `value` are equal.
template <int N>
CROSSFOOT_INLINE constexpr std::uint64_t signed_digit(wide<N> const& value, int index) noexcept {
  wide<N> bias{};
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) bias[i] = top_bit<std::uint64_t>;
  wide<N> const biased = value + bias;
  std::uint64_t word = 0;
  CROSSFOOT_UNROLL
  for (int i = 0; i < N; ++i) word = i == index ? biased[i] : word;
  return word ^ top_bit<std::uint64_t>;
}

/// Writes the magnitude of the sum in `count` words as plain limbs, and returns its sign.
CROSSFOOT_INLINE constexpr bool read_digits(std::uint64_t const* word, std::size_t stride,
                                            int count, std::uint64_t* limbs) noexcept {
  std::uint64_t borrow = 0;  // 0 or -1
  for (int i = 0; i < count; ++i, word += stride) {
    limbs[i] = *word + borrow;
    borrow = *word == 0 ? borrow : sign_fill(*word);
  }
  bool const negative = borrow != 0;
  std::uint64_t carry = borrow & 1;
  for (int i = 0; i < count; ++i) limbs[i] = add_with_carry(limbs[i] ^ borrow, 0, carry);
  return negative;
}

}  // namespace crossfoot::detail
