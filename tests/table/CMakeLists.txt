target_sources(crossfoot-tests PRIVATE batches.cpp statistics_test.cpp totals_test.cpp)
