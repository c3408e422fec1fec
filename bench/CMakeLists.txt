# The command's build finds Arrow, which is the baseline. The number type is header-only.
if(CROSSFOOT_COMMAND)
  add_executable(crossfoot-bench-host host/main.cpp)
  crossfoot_configure(crossfoot-bench-host)
  target_include_directories(crossfoot-bench-host PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(crossfoot-bench-host PRIVATE crossfoot_arrow)
endif()

if(NOT CROSSFOOT_HAS_CUDA)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
set(CROSSFOOT_BENCH_CCCL "" CACHE PATH "Headers of a CCCL for the baselines, if not the toolkit's")

file(GLOB sources CONFIGURE_DEPENDS gpu/*.cpp gpu/*.cu)
add_executable(crossfoot-bench ${sources})
crossfoot_configure(crossfoot-bench)
target_include_directories(crossfoot-bench BEFORE PRIVATE ${CROSSFOOT_BENCH_CCCL})
target_compile_options(crossfoot-bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(crossfoot-bench PRIVATE crossfoot CLI11::CLI11 OpenMP::OpenMP_CXX CUDA::cudart_static)
