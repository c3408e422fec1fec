#include "cli/options.hpp"

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/output/output_file.hpp"
#include "cli/reading_flags.hpp"
#include "cli/totals/query.hpp"
#include "ledger/columns/lookups.hpp"
#include "statistic/table.hpp"

#include <unistd.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>

namespace crossfoot::cli {
namespace {

constexpr int max_threads = 1024;

std::map<std::string, rounding> rounding_modes() {
  return {detail::rounding_names.begin(), detail::rounding_names.end()};
}

template <class Choice, class Chosen>
CLI::Option* add_choice(CLI::App& command, std::string const& flag, Chosen& chosen,
                        std::map<std::string, Choice> const& choices, std::string const& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (auto const& choice : choices) names.push_back(choice.first);
  auto const choose = [&chosen, choices](std::string const& name) { chosen = choices.at(name); };
  return command.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(names));
}

CLI::Option* add_scale(CLI::App& command, std::string const& flag, std::optional<int>& scale,
                       std::string const& help) {
  auto const read = [&scale, flag](std::string const& text) {
    try {
      scale = read_scale(text);
    } catch (refusal const& bad) {
      throw CLI::ValidationError{flag, bad.what()};
    }
  };
  return command.add_option_function<std::string>(flag, read, help)->type_name("N");
}

CLI::Option* add_text(CLI::App& command, std::string const& flag, std::string const& kind,
                      std::optional<std::string>& text, std::string const& help) {
  auto const read = [&text](std::string const& typed) { text = typed; };
  return command.add_option_function<std::string>(flag, read, help)->type_name(kind);
}

/// The reading flags for both files, for the left one and for the right one.
using typed_sides = std::array<typed_flags, 3>;
constexpr std::array<std::string_view, 3> side_prefixes{"", "left-", "right-"};

void add_reading_flags(CLI::App& command, std::string_view prefix, typed_flags& typed) {
  using form = reading_flag::form;
  for (reading_flag const& flag : reading_flags()) {
    std::string const name = fmt::format("--{}{}", prefix, flag.name);
    std::string const help{flag.help};
    auto const keep = [&typed, &flag](std::vector<std::string> const& values) {
      typed[std::string{flag.name}] = values;
    };
    CLI::Option* const added =
        flag.takes == form::alone ? command.add_flag_callback(
                                        name, [keep] { keep({""}); }, help)
        : flag.takes == form::once
            ? command.add_option_function<std::string>(
                  name, [keep](auto const& value) { keep({value}); }, help)
            : command.add_option_function<std::vector<std::string>>(name, keep, help)
                  ->allow_extra_args(false);
    if (flag.takes == form::list) added->delimiter(',');
    // The help of reconcile says once that each flag has these forms.
    added->type_name(std::string{flag.value})->group(std::string{prefix.empty() ? flag.group : ""});
  }
}

void add_opening_options(CLI::App& command, options& chosen) {
  add_text(command, "--opening", "FILE", chosen.opening,
           "Opening balances: the --by columns and an amount, as total writes them");
  add_text(
      command, "--opening-amount", "COL", chosen.opening_amount,
      "The column of opening balances; the default is that of --amount, closing, sum or balance")
      ->needs("--opening");
}

void add_statistic_options(CLI::App& command, options& chosen) {
  add_text(command, "--times", "COL", chosen.reading.times,
           "Multiply each amount by this column, a rate or quantity");
  command
      .add_option("--stats", chosen.stats,
                  "The default is count,sum, and with --opening opening,debit,credit,closing")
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
}

void add_state_options(CLI::App& command, options& chosen) {
  command.add_flag("--subtotals", chosen.subtotals,
                   "Add a row for each prefix of the --by columns");
  add_text(command, "--save", "STATE", chosen.save, "Also write the totals to a file for merge");
}

void add_own_options(CLI::App& command, subcommand action, options& chosen, typed_sides& typed) {
  if (action == subcommand::total) add_statistic_options(command, chosen);
  if (action == subcommand::total || action == subcommand::merge)
    add_state_options(command, chosen);
  if (action == subcommand::balance) {
    add_text(command, "--order-by", "COL", chosen.reading.order_by,
             "Add the rows in the order of these dates or numbers; they print in file order");
  }
  if (action == subcommand::total || action == subcommand::balance)
    add_opening_options(command, chosen);
  if (action == subcommand::check) {
    add_text(command, "--expect", "TOTAL", chosen.expected, "What all the rows must add up to");
    add_text(command, "--running", "COL", chosen.reading.running,
             "List the rows where this running balance does not step by the amount")
        ->excludes("--expect");
  }
  if (action == subcommand::reconcile) {
    for (std::size_t const side : {1U, 2U})
      add_reading_flags(command, side_prefixes[side], typed[side]);
    command.add_flag("--negate-right", chosen.right.is_negated,
                     "Flip the amounts of the right file");
    command.add_flag("--rows", chosen.lists_rows, "List the postings behind each difference");
  }
}

void add_common_options(CLI::App& command, options& chosen) {
  add_choice<output_format>(command, "--format", chosen.format,
                            {{"table", output_format::table},
                             {"csv", output_format::csv},
                             {"json", output_format::json},
                             {"parquet", output_format::parquet},
                             {"arrow", output_format::arrow},
                             {"xlsx", output_format::xlsx}},
                            "The default is an aligned table, or follows the name of --output");
  add_text(command, "--output", "FILE", chosen.output,
           "Write to a .csv, .json, .parquet, .arrows, .xlsx or .txt file, which is replaced only "
           "on success");
  add_choice<device_choice>(command, "--device", chosen.device,
                            {{"auto", device_choice::automatic},
                             {"cpu", device_choice::cpu},
                             {"gpu", device_choice::gpu}},
                            "Where to parse and add; the output is the same");
  command.add_option("--threads", chosen.threads, "The default is one for each core")
      ->check(CLI::Range(1, max_threads));
  command.add_flag("--strict", chosen.strict, "Make every warning an error");
  command.add_flag("--verbose", chosen.verbose,
                   "Name the device, the threads and the share of CSV blocks on the fast path");
}

struct subcommand_help {
  subcommand action;
  char const* name;
  char const* purpose;
  char const* examples;
};

constexpr subcommand_help subcommands[] = {
    {subcommand::total, "total", "Count, sum and summarize the amounts of each group",
     "  crossfoot total ledger.csv --amount amount --by account,currency --subtotals\n"
     "  crossfoot total jan.csv feb.csv.gz --debit Dr --credit Cr --output totals.parquet\n"
     "  crossfoot total gl.xlsx --amount amount --where entity=north --by account,date:month\n"},
    {subcommand::balance, "balance", "Print each row with its running balance",
     "  crossfoot balance ledger.csv --amount amount --by account --order-by date\n"
     "  crossfoot balance june.csv --amount amount --by account --opening may-totals.csv\n"},
    {subcommand::check, "check", "List every group that does not net to zero",
     "  crossfoot check ledger.csv --debit Dr --credit Cr --by journal\n"
     "  crossfoot check payments.csv --amount amount --expect 18250.40\n"
     "  crossfoot check statement.csv --amount amount --running balance\n"},
    {subcommand::reconcile, "reconcile", "List every key whose totals differ in two files",
     "  crossfoot reconcile books.csv bank.csv --amount amount --by reference\n"
     "  crossfoot reconcile gl.csv ap.csv --left-amount net --right-amount gross --by invoice\n"},
    {subcommand::read, "read", "Print the postings alone, with signed and exact amounts",
     "  crossfoot read export.xlsx --amount amount --sign side --minus H --output clean.parquet\n"},
    {subcommand::merge, "merge", "Total saved states, as one run over all their files would",
     "  crossfoot total may.csv --amount amount --by account --save may.state\n"
     "  crossfoot merge year.state may.state --save year.state\n"}};

constexpr char const* exit_statuses =
    "\nExit status: 0 fine; 1 the books do not balance or agree; 2 bad input or usage.";

void add_subcommand(CLI::App& app, subcommand_help const& help, options& chosen,
                    typed_sides& typed) {
  subcommand const action = help.action;
  CLI::App& command = *app.add_subcommand(help.name, help.purpose);
  std::string_view const sides =
      action == subcommand::reconcile
          ? "Each flag that says how to read a file, --by, --where and --lookup too, can be given\n"
            "for one file alone: --left-amount, --right-by, and so on.\n\n"
          : "";
  command.footer(fmt::format("{}Examples:\n{}{}", sides, help.examples, exit_statuses));
  command.callback([&chosen, action] { chosen.action = action; });
  if (action == subcommand::merge) {
    command.add_option("STATE", chosen.files, "Files that --save wrote")->required();
  } else {
    command
        .add_option(
            "FILE", chosen.files,
            std::string{action == subcommand::reconcile ? "Left and right: " : ""} +
                "CSV (also gzip or zstd), a workbook, Parquet or Arrow IPC; - is standard input")
        ->required();
    add_reading_flags(command, "", typed[0]);
    add_choice(
        command, "--rounding", chosen.mode, rounding_modes(),
        "For mean, variance, stddev, --round-lines and --input-scale; the default is half_even");
  }
  add_own_options(command, action, chosen, typed);
  add_common_options(command, chosen);
}

/// Tells the reader what the subcommand needs of it.
void complete_reading(options const& chosen, reading_options& reading) {
  reading.input_mode = chosen.mode.value_or(rounding::half_even);
  // For tests, which show that no result depends on these.
  reading.seeks_plain_rows = std::getenv("CROSSFOOT_TEST_NO_PLAIN_ROWS") == nullptr;
  if (char const* const bytes = std::getenv("CROSSFOOT_TEST_BLOCK_BYTES")) {
    reading.block_bytes = std::max(std::atoi(bytes), 1);
  }
  reading.every_column = chosen.action == subcommand::balance || chosen.action == subcommand::read;
  reading.with_lines = reading.every_column || reading.running || chosen.lists_rows;
  reading.with_sides = wants(chosen, "debit") || wants(chosen, "credit");
  reading.with_openings = chosen.action == subcommand::balance;
  reading.with_digest = chosen.save.has_value();
  reading.is_read_twice = chosen.lists_rows;
  if (chosen.subtotals) reading.separating_keys = 1;
  if (chosen.expected) reading.separating_keys = 0;
}

void apply_typed(options& chosen, typed_sides const& typed) try {
  apply_flags(typed[0], typed[1], side_prefixes[1], chosen.reading);
  if (chosen.action != subcommand::reconcile) return;
  apply_flags(typed[0], typed[2], side_prefixes[2], chosen.right);
  chosen.has_two_sides = !typed[1].empty() || !typed[2].empty();
  if (chosen.reading.by.empty() && chosen.right.by.empty()) fail("--by is required");
  if (chosen.reading.by.size() != chosen.right.by.size()) {
    fail("the left file has {} keys and the right {}; give --left-by and --right-by as many",
         chosen.reading.by.size(), chosen.right.by.size());
  }
  if (chosen.files.size() != 2) fail("reconcile takes two files");
  chosen.stats = {"sum"};
} catch (refusal const& bad) {
  throw CLI::ValidationError{bad.what()};
}

/// Checks what CLI11 cannot, and works out what follows from the flags.
void complete(options& chosen, CLI::App const& command, typed_sides const& typed) {
  if (chosen.action != subcommand::merge) apply_typed(chosen, typed);
  if (chosen.action == subcommand::total && chosen.opening && command.count("--stats") == 0) {
    chosen.stats = {"opening", "debit", "credit", "closing"};
  }
  if (wants(chosen, "rounding") && !chosen.line_scale) {
    fail("--stats rounding is what --round-lines adds to the exact sum; give that too");
  }
  for (std::string const& name : chosen.stats) {
    if (std::ranges::count(chosen.stats, name) > 1)
      fail("--stats names {} twice; name it once", name);
  }
  if (chosen.expected && !is_plain_number(*chosen.expected)) {
    fail("--expect: {} is not a plain number; write it like -1234.50", in_quotes(*chosen.expected));
  }
  if (chosen.output == "-") chosen.output.reset();
  if (chosen.output && command.count("--format") == 0) chosen.format = format_of(*chosen.output);
  if ((chosen.format == output_format::parquet || chosen.format == output_format::xlsx) &&
      !chosen.output) {
    fail("--format {} is not text; name a file for it with --output",
         chosen.format == output_format::xlsx ? "xlsx" : "parquet");
  }
  if (chosen.format == output_format::arrow && !chosen.output && isatty(STDOUT_FILENO) != 0) {
    fail("--format arrow is not text; send it to a pipe, or name a file for it with --output");
  }
  check_files(chosen);
  for (reading_options* const reading : {&chosen.reading, &chosen.right}) {
    complete_reading(chosen, *reading);
    load_lookups(*reading);
  }
}

}  // namespace

std::string rounding_name(rounding mode) {
  auto const modes = rounding_modes();
  return std::ranges::find_if(modes, [&](auto const& named) { return named.second == mode; })
      ->first;
}

std::optional<options> parse_options(int argc, char const* const* argv) {
  options chosen;
  typed_sides typed;
  CLI::App app{"Exact totals of ledgers, on CPU and GPU", "crossfoot"};
  app.set_version_flag("--version", "crossfoot " CROSSFOOT_VERSION);
  app.require_subcommand(1);
  std::string examples = "Examples:\n";
  for (subcommand_help const& help : subcommands) {
    add_subcommand(app, help, chosen, typed);
    examples += help.examples;
  }
  app.footer(examples + exit_statuses);

  try {
    app.parse(argc, argv);
    complete(chosen, *app.get_subcommands().front(), typed);
  } catch (CLI::Success const& answered) {
    std::ostringstream answer;
    app.exit(answered, answer);
    write_standard_output(content_of(answer.str()));
    return {};
  } catch (CLI::ParseError const& bad) {
    auto const parsed = app.get_subcommands();
    fail("{}; see crossfoot {}--help", bad.what(),
         parsed.empty() ? "" : parsed.front()->get_name() + ' ');
  }
  return chosen;
}

}  // namespace crossfoot::cli
