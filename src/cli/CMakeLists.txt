find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(crossfoot-cli ${sources})
crossfoot_configure(crossfoot-cli)
crossfoot_compile_by_folder(crossfoot-cli)
set_target_properties(crossfoot-cli PROPERTIES OUTPUT_NAME crossfoot)
target_compile_definitions(crossfoot-cli PRIVATE CROSSFOOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(crossfoot-cli PRIVATE crossfoot-ledger CLI11::CLI11 ${CMAKE_DL_LIBS})
# It runs once, and optimizing CLI11 would take longer than compiling several other files.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)
