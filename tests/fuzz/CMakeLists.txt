# One libFuzzer program for each *_fuzz.cpp; run.sh builds and runs them.
add_executable(onnx_seeds onnx_seeds.cpp ../support/finn_examples.cpp ../support/random_network.cpp)
target_link_libraries(onnx_seeds PRIVATE bnn_formats)
add_custom_target(fuzzers DEPENDS onnx_seeds)

file(GLOB fuzz_sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${fuzz_sources})
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source} entry.cpp)
  target_link_libraries(${program} PRIVATE bnn_formats -fsanitize=fuzzer)
  target_compile_definitions(${program} PRIVATE BNN_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  add_dependencies(fuzzers ${program})
endforeach()
