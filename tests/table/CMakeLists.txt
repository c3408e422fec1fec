target_sources(crossfoot-tests PRIVATE
  balances_test.cpp batches.cpp saved_test.cpp statistics_test.cpp totals_test.cpp)
