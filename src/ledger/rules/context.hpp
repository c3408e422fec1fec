// What the workers of one file share, and what the files of one run share.
#pragma once

#include "ledger/cells/decimal_mark.hpp"
#include "ledger/dates/date_column.hpp"
#include "ledger/dates/order.hpp"
#include "ledger/rules/currency_book.hpp"
#include "ledger/rules/currency_codes.hpp"
#include "ledger/rules/sample.hpp"

namespace crossfoot::ledger {

class bulk_device;

struct run_state {
  currency_book currencies;
  code_book codes;
  std::string code_column;  ///< Its name in the last file that had one.
  order_kinds order;
  std::shared_ptr<bulk_device> device;  ///< Null if the host parses everything.
};

struct file_context {
  file_context(reading_options const& reading, description const& about, file_pass const& pass);

  reading_options const& reading;
  description const& about;
  header const& layout;
  total_row_choice total_rows;
  first_rows sample;
  std::vector<std::size_t> columns_checked;  ///< Those that a setting names or that are passed on.
  std::vector<std::size_t> columns_read;     ///< Those, and the column of codes.
  decimal_mark amount_mark;
  decimal_mark rate_mark;
  decimal_mark running_mark;
  std::map<std::size_t, date_column> dates;  ///< For each column that may be read as dates.
};

}  // namespace crossfoot::ledger
