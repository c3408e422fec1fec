#include "cli/balance.hpp"
#include "cli/failure.hpp"
#include "cli/text.hpp"
#include "cli/total.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace {

namespace cli = crossfoot::cli;

constexpr int bad_input = 2;

void write_output(std::string const& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    cli::fail("cannot write the output: {}", std::generic_category().message(errno));
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    // Nothing is written until the whole result is known.
    if (auto const chosen = cli::parse_options(argc, argv)) {
      bool const is_total = chosen->action == cli::subcommand::total;
      write_output(is_total ? cli::run_total(*chosen) : cli::run_balance(*chosen));
    }
    return 0;
  } catch (std::exception const& cause) {
    std::fprintf(stderr, "crossfoot: %s\n", cli::printable(cause.what()).c_str());
    return bad_input;
  }
}
