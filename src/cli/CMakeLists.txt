include(${PROJECT_SOURCE_DIR}/cmake/arrow.cmake)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

# All of the command but `main`, so that the replay of the fuzz corpus can link it too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main\\.cpp$)
add_library(crossfoot-command STATIC ${sources})
crossfoot_configure(crossfoot-command)
target_compile_definitions(crossfoot-command PRIVATE CROSSFOOT_VERSION="${PROJECT_VERSION}")
target_include_directories(crossfoot-command SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(crossfoot-command
  PUBLIC crossfoot::crossfoot crossfoot_arrow fmt::fmt-header-only
  PRIVATE CLI11::CLI11 Threads::Threads ${UTF8PROC_LIBRARY})
# It runs once, and optimizing CLI11 would take longer than compiling several other files.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(crossfoot-cli main.cpp)
crossfoot_configure(crossfoot-cli)
set_target_properties(crossfoot-cli PROPERTIES OUTPUT_NAME crossfoot)
target_link_libraries(crossfoot-cli PRIVATE crossfoot-command)
