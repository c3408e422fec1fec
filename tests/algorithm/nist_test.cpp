// NIST's Statistical Reference Datasets, from $CROSSFOOT_TEST_DATA/nist, read as decimals.
#include <crossfoot/crossfoot.hpp>

#include "support/backends.hpp"
#include "support/oracle.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace crossfoot::test {
namespace {

constexpr int data_scale = 7;
using observation = decimal<data_scale>;
using words = std::vector<std::string>;

/// A certified value. NIST gives 15 digits, and fewer only where the rest are zeros.
struct certified {
  explicit certified(std::string text) {
    if (std::size_t const mark = text.find('E'); mark != text.npos) {
      scale = -std::stoi(text.substr(mark + 1));
      text.resize(mark);
    }
    if (std::size_t const point = text.find('.'); point != text.npos) {
      scale += static_cast<int>(text.size() - point - 1);
      text.erase(point, 1);
    }
    coefficient = std::stoll(text);
    for (; coefficient != 0 && abs(coefficient) < power(10, 14); ++scale) coefficient *= 10;
  }

  big coefficient;
  int scale = 0;
};

struct data_set {
  explicit data_set(std::filesystem::path const& path) : name{path.stem()} {
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) {
      std::istringstream in{line};
      words const found{std::istream_iterator<std::string>{in}, {}};
      if (found.empty() || found.front().starts_with("--")) continue;
      rows.push_back(found);
      // The observations follow the last such line.
      if (found.front() != "Data:") continue;
      header.insert(header.end(), rows.begin(), rows.end());
      rows.clear();
    }
    for (words const& row : rows) values.push_back(observation::parse(row.back()));
  }

  /// The word that comes `after` places after `label` in the header.
  [[nodiscard]] std::optional<std::string> find(std::string const& label, int after) const {
    for (words const& line : header) {
      auto const at = std::ranges::find(line, label);
      if (line.end() - at > after) return at[after];
    }
    return {};
  }

  std::string name;
  std::vector<words> header;
  std::vector<words> rows;
  std::vector<observation> values;
};

big coefficient_of(scalar const& value) { return from_bytes(value.data(), value.type().size()); }

rational value_of(scalar const& value) {
  return coefficient_of(value) * unit_of(10, -value.type().scale());
}

class Nist : public BackendTest {
 protected:
  void SetUp() override {
    char const* const data = std::getenv("CROSSFOOT_TEST_DATA");
    if (data == nullptr || *data == '\0') GTEST_SKIP() << "CROSSFOOT_TEST_DATA is not set";
    BackendTest::SetUp();
    for (auto const& file : std::filesystem::directory_iterator{std::string{data} + "/nist"}) {
      if (file.path().extension() != ".dat") continue;
      data_set read{file.path()};
      (read.find("ybar:", 1) ? univariate : anova).push_back(std::move(read));
    }
  }

  std::vector<data_set> univariate;
  std::vector<data_set> anova;
};
CROSSFOOT_ON_BOTH(Nist);

TEST_P(Nist, MeanAndDeviationHaveEveryCertifiedDigit) {
  EXPECT_EQ(univariate.size(), 9U);
  for (data_set const& set : univariate) {
    SCOPED_TRACE(set.name);
    certified const mean{set.find("ybar:", 1).value()};
    certified const deviation{set.find("s:", 1).value()};
    std::vector<scalar> const results =
        summarize(plain(), {{set.values, stat::count},
                            {set.values, stat::mean(mean.scale, rounding::half_even)},
                            {set.values, stat::stddev(deviation.scale, rounding::half_even)}});
    EXPECT_EQ(to_string(results[0]), set.find("Observations:", 1).value());
    EXPECT_EQ(coefficient_of(results[1]), mean.coefficient);
    EXPECT_EQ(coefficient_of(results[2]), deviation.coefficient);
  }
}

TEST_P(Nist, WithinGroupSumOfSquaresHasEveryCertifiedDigit) {
  EXPECT_EQ(anova.size(), 11U);
  for (data_set const& set : anova) {
    SCOPED_TRACE(set.name);
    std::vector<std::int32_t> treatments;
    for (words const& row : set.rows) treatments.push_back(std::stoi(row.front()));
    statistic const squares = stat::dot.as(type::decimal256(2 * data_scale));
    grouped const groups = group_by(plain(), {treatments},
                                    {{set.values, stat::count},
                                     {set.values, stat::variance(36, rounding::half_even)},
                                     {set.values, stat::sum},
                                     {set.values, set.values, squares}});
    rational freedom;
    rational from_variances;
    rational from_moments;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      auto const result = [&](std::size_t index) {
        return value_of(groups.result(index).at(group));
      };
      freedom += result(0) - 1;
      from_variances += (result(0) - 1) * result(1);
      from_moments += result(3) - result(2) * result(2) / result(0);
    }
    EXPECT_EQ(freedom, std::stoi(set.find("Within", 2).value()));
    certified const wanted{set.find("Within", 3).value()};
    for (rational const& within : {from_variances, from_moments}) {
      EXPECT_EQ(*round_to_integer(within * unit_of(10, wanted.scale), rounding::half_even),
                wanted.coefficient);
    }
  }
}

}  // namespace
}  // namespace crossfoot::test
