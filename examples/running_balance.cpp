// A bank statement: the balance after each payment, carried from one month to the next.
#include <crossfoot/crossfoot.hpp>

#include "pick_executor.hpp"

#include <iomanip>

namespace cf = crossfoot;
using namespace cf::literals;
using money = cf::decimal<2>;

/// Prints a month's lines, and returns its closing state as bytes that a file or database can keep.
std::vector<std::byte> print_month(cf::executor const& on, std::vector<std::byte> const& opening,
                                   std::vector<money> const& payments) {
  auto account = cf::from_bytes<money>(opening);
  std::vector<money> balances(payments.size());
  cf::inclusive_scan(on, payments, balances, account);  // Starts from `account`, and adds to it.

  for (std::size_t row = 0; row < payments.size(); ++row) {
    std::cout << std::setw(10) << payments[row] << std::setw(10) << balances[row] << '\n';
  }
  std::cout << "carried forward: " << account.total() << '\n';
  return cf::to_bytes(account);
}

int main() {
  cf::executor const on = pick_executor();
  cf::accumulator<money> account;
  account += 1000.10_dec;

  std::vector<std::byte> saved = cf::to_bytes(account);
  saved = print_month(on, saved, {0.20_dec, -850.00_dec, -19.99_dec, 2400.00_dec});
  saved = print_month(on, saved, {-850.00_dec, -1699.01_dec, 18.70_dec});
}
