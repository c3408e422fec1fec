# A user's project. It names no standard and no dependency of crossfoot's, and this folder never
# enables CUDA.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(URL)
  include(FetchContent)
  FetchContent_Declare(crossfoot GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(crossfoot)
else()
  find_package(crossfoot ${VERSION} REQUIRED)
endif()

add_executable(plain plain.cpp)
target_link_libraries(plain PRIVATE crossfoot::crossfoot)
install(TARGETS plain)

if(KERNEL)
  add_subdirectory(kernel)
endif()
