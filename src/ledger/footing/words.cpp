#include "ledger/footing/words.hpp"

#include "ledger/cells/text.hpp"
#include "ledger/footing/label_screen.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <span>
#include <string>

namespace crossfoot::ledger {
namespace {

// A word that is also a common name of a payee or a product, such as Suma or New Balance, stays
// out.
// clang-format off
constexpr auto total_words = std::to_array<std::string_view>({
    "total", "totals", "subtotal", "sub-total", "sub total", "grand total", "net movement",
    "summe", "zwischensumme", "endsumme", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt",
    "tagessumme", "monatssumme", "jahressumme",
    "totaal", "subtotaal", "eindtotaal",
    "totaux", "sous-total", "total général",
    "totale", "totali", "totale complessivo", "totales", "totais", "total general", "total geral",
    "totalt", "summa", "i alt", "razem", "ogółem", "celkem", "összesen", "toplam",
    "итого", "всего", "الإجمالي", "المجموع",
    "合计", "总计", "小计", "合 计", "合計", "總計", "総計", "小計", "합계", "총계", "소계"});

constexpr auto opening_words = std::to_array<std::string_view>({
    "opening balance", "beginning balance", "starting balance", "previous balance",
    "balance brought forward", "brought forward", "balance forward", "balance b/f", "balance b/d",
    "balance b/fwd", "opening bal", "start balance", "opening ledger balance",
    "anfangssaldo", "eröffnungssaldo", "alter saldo", "alter kontostand", "saldovortrag", "eb-wert",
    "beginsaldo", "solde initial", "solde d'ouverture", "solde précédent", "ancien solde",
    "saldo iniziale", "saldo inicial", "saldo anterior", "ingående saldo", "ingående balans",
    "saldo początkowe", "входящий остаток",
    "期初余额", "期初餘額", "期首残高", "前月繰越", "前期繰越"});

constexpr auto closing_words = std::to_array<std::string_view>({
    "closing balance", "ending balance", "balance as of", "balance as at",
    "balance carried forward", "carried forward", "balance c/f", "balance c/d",
    "balance c/fwd", "closing bal", "end balance", "closing ledger balance",
    "endsaldo", "schlusssaldo", "neuer saldo", "neuer kontostand", "kontostand",
    "eindsaldo", "solde final", "solde de clôture", "nouveau solde", "solde au",
    "saldo finale", "saldo final", "saldo do dia", "utgående saldo", "utgående balans",
    "saldo końcowe", "исходящий остаток",
    "期末余额", "期末餘額", "期末残高", "次月繰越", "次期繰越"});
// clang-format on

/// With the first `capitals` characters in upper case, and the others in lower case.
std::string recase(std::string_view text, std::size_t capitals) {
  std::string cased;
  for (std::size_t index = 0; !text.empty(); ++index) {
    char32_t const character = take_character(text);
    auto const point = static_cast<utf8proc_int32_t>(character == bad_byte ? U'?' : character);
    std::array<utf8proc_uint8_t, 4> bytes{};
    auto const size = utf8proc_encode_char(
        index < capitals ? utf8proc_toupper(point) : utf8proc_tolower(point), bytes.data());
    cased.append(bytes.begin(), bytes.begin() + size);
  }
  return cased;
}

/// Chinese, Japanese and Korean need no space between words. Their bytes begin at 0xe3.
bool needs_no_space(std::string_view word) noexcept {
  return static_cast<unsigned char>(word.front()) >= 0xe3;
}

/// "Closing balance at 31 May" and "Closing balance: cash" are balances, but "Opening Balance
/// Equity" is an account.
bool is_balance(std::string_view text, std::span<std::string_view const> words) noexcept {
  return std::ranges::any_of(words, [&](std::string_view word) {
    if (!text.starts_with(word)) return false;
    std::string_view const rest = text.substr(word.size());
    return rest.empty() || trim(rest).find_first_of(":-(.") == 0 || rest.starts_with(" as of ") ||
           rest.starts_with(" as at ") ||
           ((rest[0] == ' ' || needs_no_space(word)) &&
            rest.find_first_of("0123456789") != rest.npos);
  });
}

}  // namespace

label label_of(std::string_view cell) {
  static label_sieve const sieve;
  cell = trim(cell);
  for (std::string_view const colon : {":", "："}) {
    if (cell.ends_with(colon)) cell = trim(cell.substr(0, cell.size() - colon.size()));
  }
  if (!sieve.may_begin(cell) && !sieve.may_end(cell)) return label::none;
  std::string const lowered = recase(cell, 0);
  std::string_view const text = lowered;
  if (is_balance(text, opening_words)) return label::opening;
  if (is_balance(text, closing_words)) return label::closing;
  label found = label::none;
  for (std::string_view const word : total_words) {
    if (text == word) return label::whole;
    if (text.size() <= word.size()) continue;
    char const after = text[word.size()];
    char const before = text[text.size() - word.size() - 1];
    if ((text.starts_with(word) && (after == ' ' || after == ':' || needs_no_space(word))) ||
        (text.ends_with(word) && (before == ' ' || needs_no_space(word)))) {
      found = label::part;
    }
  }
  return found;
}

label_sieve::label_sieve() {
  using words = std::span<std::string_view const>;
  for (words const list : {words{total_words}, words{opening_words}, words{closing_words}}) {
    for (std::string_view const word : list) {
      for (std::size_t const capitals : {std::size_t{0}, std::size_t{1}, word.size()}) {
        std::string const cased = recase(word, capitals);
        starts_[slot(cased.data())] = true;
        if (list.data() == total_words.data()) ends_[slot(&cased[cased.size() - 4])] = true;
      }
    }
  }
}

label_screen::label_screen() {
  static_assert(total_words.size() + opening_words.size() + closing_words.size() <= most_words);
  auto const add = [&](std::span<std::string_view const> list) {
    for (std::string_view const text : list) {
      assert(text.size() <= sizeof(word::bytes));
      word& added = words_[count_++];
      added.size = static_cast<std::uint8_t>(text.copy(added.bytes, sizeof added.bytes));
    }
  };
  add(total_words);
  total_words_ = count_;
  add(opening_words);
  add(closing_words);
}

}  // namespace crossfoot::ledger
