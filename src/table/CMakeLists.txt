target_sources(crossfoot PRIVATE
  amount_column.cpp
  arrow_export.cpp
  arrow_import.cpp
  balances.cpp
  group_keys.cpp
  key_column.cpp
  key_dictionary.cpp
  plain_column.cpp
  saved_cells.cpp
  saved_header.cpp
  totals.cpp
  totals_compare.cpp
  totals_saved.cpp
  totals_stream.cpp
  value_columns.cpp)
