# One libFuzzer program for each *_fuzz.cpp; run.sh builds and runs them.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "BNN_FUZZ needs clang: add -DCMAKE_CXX_COMPILER=clang++ in a new build folder")
endif()

set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
target_compile_options(bnn_core PUBLIC ${sanitizers} -O1 -gline-tables-only)
target_compile_definitions(bnn_core PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(bnn_core PUBLIC ${sanitizers})

add_executable(onnx_seeds onnx_seeds.cpp ../support/random_network.cpp)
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
