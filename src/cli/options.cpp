#include "cli/options.hpp"

#include "cli/failure.hpp"
#include "cli/query.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <map>

namespace crossfoot::cli {
namespace {

constexpr int max_threads = 1024;

template <class Choice>
void add_choice(CLI::App& command, std::string const& flag, Choice& chosen,
                std::map<std::string, Choice> const& choices, std::string const& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (auto const& choice : choices) names.push_back(choice.first);
  auto const choose = [&chosen, choices](std::string const& name) { chosen = choices.at(name); };
  command.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(names));
}

/// In base 10 alone: CLI11 would read 010 as eight, and an empty value as none.
CLI::Option* add_scale(CLI::App& command, std::string const& flag, std::optional<int>& scale,
                       std::string const& help) {
  auto const read = [&scale, flag](std::string const& text) {
    constexpr int most = detail::max_scale(10);
    char const* const last = text.data() + text.size();
    auto const [end, error] = std::from_chars(text.data(), last, scale.emplace());
    if (error == std::errc{} && end == last && *scale >= -most && *scale <= most) return;
    throw CLI::ValidationError{
        flag, fmt::format("\"{0}\" is no number of decimals from -{1} to {1}", text, most)};
  };
  return command.add_option_function<std::string>(flag, read, help)->type_name("N");
}

CLI::Option* add_text(CLI::App& command, std::string const& flag, std::string const& kind,
                      std::optional<std::string>& text, std::string const& help) {
  auto const read = [&text](std::string const& typed) { text = typed; };
  return command.add_option_function<std::string>(flag, read, help)->type_name(kind);
}

void add_reading_options(CLI::App& command, reading_options& reading) {
  command.add_option("FILE", reading.file, "A CSV or Parquet file")->required();
  command.add_option("--amount", reading.amount, "The column of amounts, by name or as #6")
      ->type_name("COL")
      ->required();
  command.add_option("--by", reading.by, "The columns to group by")
      ->type_name("COL,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_choice(command, "--total-rows", reading.total_rows,
             {{"skip", total_row_choice::skip}, {"count", total_row_choice::count}},
             "Leave out the CSV rows that look like totals, or count them as postings");
}

void add_statistic_options(CLI::App& command, options& chosen) {
  add_text(command, "--times", "COL", chosen.reading.times,
           "Multiply each amount by this column, a rate or quantity");
  command.add_option("--stats", chosen.stats, "The default is count,sum")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(statistic_names()));
  add_scale(command, "--scale", chosen.scale,
            "The decimals of mean, variance and stddev; the default is the column's, twice them "
            "for variance, plus 6");
  add_scale(command, "--round-lines", chosen.line_scale,
            "Round each product to N decimals first; otherwise it is exact")
      ->needs("--times");
  add_choice(command, "--rounding", chosen.mode,
             {{"half_even", rounding::half_even},
              {"half_up", rounding::half_up},
              {"half_down", rounding::half_down},
              {"up", rounding::up},
              {"down", rounding::down},
              {"ceiling", rounding::ceiling},
              {"floor", rounding::floor},
              {"exact", rounding::exact}},
             "For mean, variance, stddev and --round-lines; the default is half_even");
}

void add_balance_options(CLI::App& command, options& chosen) {
  add_text(command, "--order-by", "COL", chosen.reading.order_by,
           "Add the rows in the order of these ISO dates or numbers; they print in file order");
  add_text(command, "--opening", "FILE", chosen.opening,
           "Opening balances: the --by columns and an amount, as total --format csv writes them");
  add_text(command, "--opening-amount", "COL", chosen.opening_amount,
           "The column of opening balances; the default is that of --amount, sum or balance")
      ->needs("--opening");
}

void add_running_options(CLI::App& command, options& chosen) {
  add_choice(
      command, "--format", chosen.format,
      {{"table", output_format::table}, {"csv", output_format::csv}, {"json", output_format::json}},
      "The default is an aligned table");
  add_choice(command, "--device", chosen.device,
             {{"auto", device_choice::automatic},
              {"cpu", device_choice::cpu},
              {"gpu", device_choice::gpu}},
             "Where to add; the output is the same");
  command.add_option("--threads", chosen.threads, "The default is one for each core")
      ->check(CLI::Range(1, max_threads));
  command.add_flag("--verbose", chosen.verbose, "Name the device and threads on standard error");
}

}  // namespace

std::optional<options> parse_options(int argc, char const* const* argv) {
  options chosen;
  CLI::App app{"Exact totals of ledgers, on CPU and GPU", "crossfoot"};
  app.set_version_flag("--version", "crossfoot " CROSSFOOT_VERSION);
  app.require_subcommand(1);

  CLI::App& total =
      *app.add_subcommand("total", "Count, sum and summarize the amounts of each group");
  total.footer("Example:\n  crossfoot total ledger.csv --amount amount --by account,currency");
  add_reading_options(total, chosen.reading);
  add_statistic_options(total, chosen);
  add_running_options(total, chosen);

  CLI::App& balance = *app.add_subcommand("balance", "Print each row with its running balance");
  balance.footer(
      "Example:\n  crossfoot balance ledger.csv --amount amount --by account --order-by date");
  add_reading_options(balance, chosen.reading);
  add_balance_options(balance, chosen);
  add_running_options(balance, chosen);

  try {
    app.parse(argc, argv);
  } catch (CLI::Success const& answered) {
    app.exit(answered);
    return {};
  } catch (CLI::ParseError const& bad) {
    fail("{}; see crossfoot {}--help", bad.what(),
         total.parsed()     ? "total "
         : balance.parsed() ? "balance "
                            : "");
  }
  if (balance.parsed()) {
    chosen.action = subcommand::balance;
    chosen.reading.every_column = true;
  }
  for (std::string const& name : chosen.stats) {
    if (std::ranges::count(chosen.stats, name) > 1)
      fail("--stats names {} twice; name it once", name);
  }
  return chosen;
}

}  // namespace crossfoot::cli
