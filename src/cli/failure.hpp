// What the command says on standard error: failures, which stop it with status 2, and notes.
#pragma once

#include "cli/text.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace crossfoot::cli {

/// Bad input or usage. The message may hold any bytes; `main` makes it fit for a terminal.
class failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw failure{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

template <class... Arguments>
void note(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::print(stderr, "crossfoot: note: {}\n",
             printable(fmt::format(format, std::forward<Arguments>(arguments)...)));
}

}  // namespace crossfoot::cli
