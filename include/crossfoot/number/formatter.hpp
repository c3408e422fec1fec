// The formatter behind both `std::format` and fmt.
#pragma once

#include <crossfoot/number/fixed.hpp>

namespace crossfoot::detail {

/// Takes [[fill]align][sign][0][width][.precision][f], as for a float. A precision adds or drops
/// zeros, but never rounds: that needs a mode, and so `rescale`.
template <class T, class FormatError>
class fixed_formatter {
 public:
  template <class Context>
  constexpr auto parse(Context& context) {
    std::string_view spec{context.begin(), context.end()};
    auto const take = [&](std::string_view choices) {
      char const next = spec.empty() ? '\0' : spec.front();
      if (choices.find(next) == std::string_view::npos) return '\0';
      spec.remove_prefix(1);
      return next;
    };
    auto const take_number = [&] {
      std::size_t number = 0;
      while (char const digit = take("0123456789")) {
        number = number * 10 + static_cast<std::size_t>(digit - '0');
        if (number > 10'000) throw FormatError{"crossfoot: a width or precision is at most 10000"};
      }
      return number;
    };
    if (spec.substr(0, 2).find_first_of("<>^", 1) == 1 && spec[0] != '{' && spec[0] != '}') {
      fill_ = spec[0];
      spec.remove_prefix(1);
    }
    align_ = take("<>^");
    sign_ = take("+- ");
    zeros_ = take("0") != '\0' && align_ == '\0';
    width_ = take_number();
    if (spec.size() > 1 && is_digit(spec[1]) && take(".") != '\0') precision_ = take_number();
    take("f");
    if (!spec.empty() && spec.front() != '}') {
      throw FormatError{"crossfoot: the format is [[fill]align][sign][0][width][.precision][f]"};
    }
    return context.end() - static_cast<std::ptrdiff_t>(spec.size());
  }

  template <class Context>
  auto format(T value, Context& context) const {
    std::string text = to_string(value);
    if (precision_) set_decimals(text, *precision_);
    if (text.front() != '-' && (sign_ == '+' || sign_ == ' ')) text.insert(0, 1, sign_);
    std::size_t const gap = width_ - lesser(width_, text.size());
    if (zeros_) {
      text.insert(is_digit(text.front()) ? 0 : 1, gap, '0');
    } else {
      std::size_t const before = align_ == '<' ? 0 : align_ == '^' ? gap / 2 : gap;
      text.insert(0, before, fill_).append(gap - before, fill_);
    }
    auto out = context.out();
    for (char const c : text) *out++ = c;
    return out;
  }

 private:
  static void set_decimals(std::string& text, std::size_t decimals) {
    if (text.find('.') == std::string::npos) text += '.';
    std::size_t const end = text.find('.') + 1 + decimals;
    if (text.find_first_not_of('0', end) != std::string::npos) {
      throw error{errc::inexact, "format: " + text + " has more than " + std::to_string(decimals) +
                                     " decimals; rescale it with a rounding first"};
    }
    text.resize(decimals == 0 ? end - 1 : end, '0');
  }

  char fill_ = ' ';
  char align_ = '\0';
  char sign_ = '\0';
  bool zeros_ = false;
  std::size_t width_ = 0;
  std::optional<std::size_t> precision_;
};

}  // namespace crossfoot::detail
