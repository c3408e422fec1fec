# These are programs of their own, so that crossfoot-tests runs without MPI and NCCL. They borrow
# its objects that match `borrowed`, which saves compiling those again.
function(crossfoot_ranks_test target source borrowed)
  add_executable(${target} ${source}
    "$<FILTER:$<TARGET_OBJECTS:crossfoot-tests>,INCLUDE,/(support/|${borrowed})[^/]*$>")
  crossfoot_configure(${target})
  add_dependencies(${target} crossfoot-tests)
  target_include_directories(${target} PRIVATE ..)
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE crossfoot GTest::gtest rapidcheck Boost::headers)
endfunction()

include(mpi.cmake)
if(MPI_FOUND AND MPIEXEC_EXECUTABLE)
  crossfoot_ranks_test(crossfoot-mpi-tests mpi_test.cpp lanes_samples)
  target_link_libraries(crossfoot-mpi-tests PRIVATE MPI::MPI_CXX)
  foreach(ranks 1 2 5)
    add_test(NAME ranks.mpi_${ranks}
             COMMAND ${crossfoot_mpiexec} ${ranks} $<TARGET_FILE:crossfoot-mpi-tests>
                     --gtest_brief=1)
    # One at a time, because launchers that start together race for their session folder.
    set_tests_properties(ranks.mpi_${ranks} PROPERTIES TIMEOUT 300 RESOURCE_LOCK mpi
      ENVIRONMENT "${crossfoot_mpi_environment};CROSSFOOT_TEST_RANKS=${ranks}")
  endforeach()
else()
  message(STATUS "crossfoot: no MPI, so its tests are left out")
endif()

if(CROSSFOOT_HAS_CUDA)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
endif()
if(CROSSFOOT_HAS_CUDA AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  crossfoot_ranks_test(crossfoot-nccl-tests nccl_test.cpp "lanes_(samples|device)")
  target_include_directories(crossfoot-nccl-tests SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(crossfoot-nccl-tests PRIVATE ${NCCL_LIBRARY} CUDA::cudart_static)
  add_test(NAME ranks.nccl COMMAND crossfoot-nccl-tests)
  set_tests_properties(ranks.nccl PROPERTIES TIMEOUT 300 SKIP_REGULAR_EXPRESSION "SKIPPED")
else()
  message(STATUS "crossfoot: no NCCL, so its test is left out")
endif()
