// Runs each file of a corpus through its target, without libFuzzer.
//
// The targets are included here so that their heavy headers are compiled and linted only once.
#define CROSSFOOT_REPLAY

#include "amounts.cpp"
#include "arithmetic.cpp"
#include "bulk.cpp"
#include "csv.cpp"
#include "dates.cpp"
#include "decimal_text.cpp"
#include "filters.cpp"
#include "saved_sum.cpp"
#include "saved_totals.cpp"
#include "support/oracle.cpp"

#include <filesystem>
#include <fstream>

int main(int argc, char** argv) {
  using namespace crossfoot::fuzz;
  namespace fs = std::filesystem;
  std::map<std::string, void (*)(input)> const targets{{"amounts", amounts::check},
                                                       {"arithmetic", arithmetic::check},
                                                       {"bulk", bulk::check},
                                                       {"csv", csv::check},
                                                       {"dates", dates::check},
                                                       {"decimal_text", decimal_text::check},
                                                       {"filters", filters::check},
                                                       {"saved_sum", saved_sum::check},
                                                       {"saved_totals", saved_totals::check}};
  if (argc != 2) {
    std::fputs("usage: crossfoot-replay CORPUS\n", stderr);
    return 2;
  }
  for (auto const& [name, check] : targets) {
    fs::path const folder = fs::path{argv[1]} / name;
    FUZZ_REQUIRE(!fs::is_empty(folder));
    for (fs::path const& file : fs::directory_iterator{folder}) {
      std::fprintf(stderr, "%s\n", file.c_str());
      std::vector<std::uint8_t> bytes(fs::file_size(file));
      std::ifstream stream{file, std::ios::binary};
      FUZZ_REQUIRE(stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)).good());
      check({bytes.data(), bytes.size()});
    }
  }
}
