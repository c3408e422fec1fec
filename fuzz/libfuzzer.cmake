# A libFuzzer program for each folder of corpus/, with ASan and UBSan in the code that reads input.
find_package(fmt REQUIRED)

set(checks -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
           -D_GLIBCXX_ASSERTIONS)
set(guided ${checks} -fsanitize=fuzzer-no-link)
set(src ${PROJECT_SOURCE_DIR}/src)

# The rest of the library parses nothing, and is many times quicker to compile as it is.
file(GLOB loading ${src}/table/*.cpp ${src}/algorithm/*_table*.cpp)
set_source_files_properties(${loading} TARGET_DIRECTORY crossfoot
                            PROPERTIES COMPILE_OPTIONS "${guided}")
target_link_options(crossfoot INTERFACE -fsanitize=address,undefined)

# The part of the command that reads CSV, and what that needs in order to link. fmt's own library
# saves most of the time that these files take to compile.
set(reading amounts arrow_cells audit csv_blocks csv_header csv_ledger csv_postings csv_rows
    csv_shapes csv_totals dates decimal_mark footing header input keys ledger order postings render
    sheet spelling text text_stream)
set(linked ipc_ledger parquet_decimals parquet_keys parquet_ledger progress render_parquet
    typed_postings)
list(TRANSFORM reading REPLACE .+ ${src}/cli/\\0.cpp)
list(TRANSFORM linked REPLACE .+ ${src}/cli/\\0.cpp)
add_library(fuzzed-command STATIC ${reading} ${linked})
crossfoot_configure(fuzzed-command)
set_source_files_properties(${reading} PROPERTIES COMPILE_OPTIONS "${guided}")
list(FILTER reading INCLUDE REGEX /csv_[a-z]+\\.cpp$)
set_source_files_properties(${reading} PROPERTIES COMPILE_DEFINITIONS CROSSFOOT_SMALL_BLOCKS)
target_include_directories(fuzzed-command SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(fuzzed-command PUBLIC crossfoot crossfoot_arrow fmt::fmt ${UTF8PROC_LIBRARY})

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
foreach(target IN ITEMS amounts csv dates)
  target_link_libraries(fuzz-${target} PRIVATE fuzzed-command)
endforeach()
foreach(target IN ITEMS amounts arithmetic csv decimal_text saved_sum)
  target_link_libraries(fuzz-${target} PRIVATE fuzz-oracle)
endforeach()
target_link_libraries(fuzz-saved_totals PRIVATE crossfoot)
