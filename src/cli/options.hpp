// The command line.
#pragma once

#include <crossfoot/number/rounding.hpp>

#include <optional>
#include <string>
#include <vector>

namespace crossfoot::cli {

enum class subcommand { total, balance };
enum class device_choice { automatic, cpu, gpu };
enum class output_format { table, csv, json };
enum class total_row_choice { refuse, skip, count };

/// What a ledger calls the columns that its file of opening balances must have too.
struct opened_ledger {
  std::vector<std::string> by;
  std::optional<std::string> amount;  ///< Nothing if `--opening-amount` names the column.
};

/// Which cells of a file to read, and how.
struct reading_options {
  std::string file;
  std::string amount;
  std::optional<std::string> times;
  std::vector<std::string> by;
  total_row_choice total_rows = total_row_choice::refuse;
  std::optional<std::string> order_by;
  bool every_column = false;           ///< Also passes on the cells of each row, to be printed.
  std::optional<opened_ledger> opens;  ///< For a file of opening balances.
};

struct options {
  subcommand action = subcommand::total;
  reading_options reading;
  std::optional<std::string> opening;  ///< A file.
  std::optional<std::string> opening_amount;
  std::vector<std::string> stats{"count", "sum"};
  std::optional<int> scale;       ///< Of means and spreads.
  std::optional<int> line_scale;  ///< Of each product under `--times`.
  std::optional<rounding> mode;   ///< For both.
  output_format format = output_format::table;
  device_choice device = device_choice::automatic;
  int threads = 0;  ///< 0 is one for each core.
  bool verbose = false;
};

/// Returns nothing once it has printed the help or the version. Throws for bad usage.
[[nodiscard]] std::optional<options> parse_options(int argc, char const* const* argv);

}  // namespace crossfoot::cli
