file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
target_sources(crossfoot-tests PRIVATE ${sources})
# Kernels in tests stand for users' code, whose flags must change no bit.
target_compile_options(crossfoot-tests PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --use_fast_math>)
