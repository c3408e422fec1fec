# A libFuzzer program for each folder of corpus/, with ASan and UBSan in the code that reads input.

set(checks -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
           -D_GLIBCXX_ASSERTIONS)
set(guided ${checks} -fsanitize=fuzzer-no-link)
set(src ${PROJECT_SOURCE_DIR}/src)

# The rest of the library parses nothing, and is many times quicker to compile as it is.
file(GLOB_RECURSE loading ${src}/table/*.cpp ${src}/group/*_table*.cpp)
set_target_properties(crossfoot PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(${loading} TARGET_DIRECTORY crossfoot
                            PROPERTIES COMPILE_OPTIONS "${guided}")
target_link_options(crossfoot INTERFACE -fsanitize=address,undefined)

target_compile_options(crossfoot-ledger PRIVATE ${guided})

# Paths through the oracle would only distract the search.
add_library(fuzz-oracle STATIC ${PROJECT_SOURCE_DIR}/tests/support/oracle.cpp)
crossfoot_configure(fuzz-oracle)
target_compile_options(fuzz-oracle PRIVATE -O1)
target_include_directories(fuzz-oracle PUBLIC ${PROJECT_SOURCE_DIR}/include
                                              ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz-oracle PUBLIC Boost::headers)

file(GLOB targets RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/corpus CONFIGURE_DEPENDS corpus/*)
foreach(target IN LISTS targets)
  add_executable(fuzz-${target} ${target}.cpp)
  crossfoot_configure(fuzz-${target})
  target_compile_options(fuzz-${target} PRIVATE ${guided}
    -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/unguided.txt
    -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/unguided.txt)
  target_link_options(fuzz-${target} PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
foreach(target IN ITEMS amounts bulk csv dates filters)
  target_link_libraries(fuzz-${target} PRIVATE crossfoot-ledger)
endforeach()
foreach(target IN ITEMS amounts arithmetic bulk csv decimal_text filters saved_sum)
  target_link_libraries(fuzz-${target} PRIVATE fuzz-oracle)
endforeach()
target_link_libraries(fuzz-saved_totals PRIVATE crossfoot)
