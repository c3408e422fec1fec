target_sources(crossfoot PRIVATE
  amount_column.cpp
  arrow_export.cpp
  arrow_import.cpp
  balances.cpp
  group_keys.cpp
  key_column.cpp
  key_dictionary.cpp
  totals.cpp
  value_columns.cpp)
