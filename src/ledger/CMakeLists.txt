include(${PROJECT_SOURCE_DIR}/cmake/arrow.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/workbooks.cmake)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(crossfoot-ledger STATIC ${sources})
if(CROSSFOOT_HAS_CUDA)
  target_sources(crossfoot-ledger PRIVATE bulk/gpu.cu)
  target_compile_definitions(crossfoot-ledger PRIVATE CROSSFOOT_HAS_CUDA)
endif()
crossfoot_configure(crossfoot-ledger)
crossfoot_compile_by_folder(crossfoot-ledger)
target_include_directories(crossfoot-ledger SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(crossfoot-ledger
  PUBLIC crossfoot::crossfoot crossfoot_arrow crossfoot_workbooks fmt::fmt
  PRIVATE Threads::Threads ${UTF8PROC_LIBRARY})

# The files that an installation must carry besides Arrow's.
get_target_property(bundled crossfoot_workbooks BUNDLED_LIBRARIES)
get_target_property(fmt_library fmt::fmt LOCATION)
set_target_properties(crossfoot-ledger PROPERTIES BUNDLED_LIBRARIES "${bundled};${fmt_library}")
