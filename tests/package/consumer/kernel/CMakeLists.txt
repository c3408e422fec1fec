enable_language(CUDA)

add_executable(kernel kernel.cu)
target_link_libraries(kernel PRIVATE crossfoot::crossfoot)
target_compile_options(kernel PRIVATE --use_fast_math --extended-lambda)
