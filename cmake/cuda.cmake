# Enables CUDA if it is wanted and there is a compiler, and sets CROSSFOOT_HAS_CUDA.

set(CROSSFOOT_HAS_CUDA OFF)
if(CROSSFOOT_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(CROSSFOOT_CUDA AND CMAKE_CUDA_COMPILER)
  # Each architecture costs a compilation of every kernel, so the default is this machine's GPUs.
  # With none, it is machine code for the H100 and PTX that the driver compiles for sm_75 and later.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capabilities ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
    string(REPLACE "." "" capabilities "${capabilities}")
    list(REMOVE_DUPLICATES capabilities)
    if(NOT capabilities)
      set(capabilities 90-real 75-virtual)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${capabilities} CACHE STRING "The GPUs to compile for")
  endif()
  enable_language(CUDA)
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake learned this flag in 3.25.2.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  find_package(CUDAToolkit 12 REQUIRED)
  set(CROSSFOOT_HAS_CUDA ON)
endif()
message(STATUS "crossfoot: GPU back end: ${CROSSFOOT_HAS_CUDA}")
