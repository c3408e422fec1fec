target_sources(crossfoot-tests PRIVATE batches.cpp totals_test.cpp)
