find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(crossfoot STATIC
  algorithm/allocate.cpp
  algorithm/columns.cpp
  algorithm/elementwise.cpp
  algorithm/parse.cpp
  algorithm/group_by.cpp
  algorithm/group_table.cpp
  algorithm/measure_table.cpp
  algorithm/scalar.cpp
  algorithm/sum.cpp
  algorithm/types.cpp
  cpu/cpu_backend.cpp
  cpu/groups.cpp
  cpu/jobs.cpp
  cpu/sum.cpp)
add_library(crossfoot::crossfoot ALIAS crossfoot)
crossfoot_configure(crossfoot)
target_compile_features(crossfoot PUBLIC cxx_std_20)
target_include_directories(crossfoot PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(crossfoot PRIVATE OpenMP::OpenMP_CXX)

if(CROSSFOOT_HAS_CUDA)
  target_sources(crossfoot PRIVATE
    gpu/element_jobs.cu
    gpu/gpu_backend.cpp
    gpu/group_jobs.cu
    gpu/groups.cu
    gpu/row_jobs.cu
    gpu/staging.cpp
    gpu/sum.cu)
  target_link_libraries(crossfoot PRIVATE CUDA::cudart_static)
else()
  target_sources(crossfoot PRIVATE gpu/no_gpu.cpp)
endif()

add_subdirectory(table)
if(CROSSFOOT_COMMAND)
  add_subdirectory(cli)
endif()
