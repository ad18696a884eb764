find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(bnn_test_support STATIC ${support_sources})
target_link_libraries(bnn_test_support PUBLIC bnn_formats GTest::gtest)
# Test code is long and runs briefly: compiling it quickly matters more.
target_compile_options(bnn_test_support PUBLIC -O0)
set_source_files_properties(support/environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "BNN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BNN_PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

# One test program for each folder of lib/ and formats/ tests, and one for cli/.
add_custom_target(library_tests)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source ${test_sources})
  get_filename_component(folder ${source} DIRECTORY)
  string(REPLACE "/" "_" program "test_${folder}")
  if(NOT TARGET ${program})
    add_executable(${program})
    set_target_properties(${program} PROPERTIES UNITY_BUILD_BATCH_SIZE 0
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${program} PRIVATE bnn_test_support GTest::gmock GTest::gtest_main)
    if(folder MATCHES "^lib/")
      add_dependencies(library_tests ${program})
    else()
      target_link_libraries(${program} PRIVATE bnn_common)
    endif()
    foreach(half 0 1)
      add_test(NAME ${program}_${half} COMMAND ${program} --gtest_brief=1)
      set_tests_properties(${program}_${half} PROPERTIES
        ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half}")
    endforeach()
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()
target_link_libraries(test_cli PRIVATE bnnbench_parts)

set(oracle_python sh ${CMAKE_CURRENT_SOURCE_DIR}/oracle_python.sh)

# 300 seeds of the differential test, in parts that can run side by side. Seed 2325 minimizes
# over many budgets that each meet a knife edge.
foreach(seeds 0:100 100:200 200:300 2325:2326)
  string(REPLACE ":" "_" name "differential_${seeds}")
  add_test(NAME ${name} COMMAND ${oracle_python} ${CMAKE_CURRENT_SOURCE_DIR}/differential/run.py
    --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --seeds ${seeds} --keep ${CMAKE_CURRENT_BINARY_DIR}/failed)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(TARGET bnn_python)
  set(module_test ${CMAKE_CURRENT_SOURCE_DIR}/python/module_test.py)
  add_test(NAME python COMMAND ${Python3_EXECUTABLE} -B ${module_test})
  # Debian has NumPy 1. The oracles have NumPy 2, in the same Python.
  if(Python3_VERSION_MINOR EQUAL 11)
    add_test(NAME python_numpy_2 COMMAND ${oracle_python} ${module_test} Module)
    set(also_numpy_2 python_numpy_2)
  endif()
  set_tests_properties(python ${also_numpy_2} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;BNN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()

set(BNN_ORACLES ${PROJECT_BINARY_DIR}/oracles CACHE PATH "The folder that install_oracles.sh filled")
get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES
  ENVIRONMENT_MODIFICATION "PATH=path_list_append:${BNN_ORACLES}/bin")

add_executable(stage_bench bench/stage_bench.cpp)
set_target_properties(stage_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(stage_bench PRIVATE bnn_common benchmark::benchmark)

# These are linked elsewhere. They are compiled here so that every build and lint run checks them.
file(GLOB unlinked_sources CONFIGURE_DEPENDS fuzz/*.cpp ../examples/library/*.cpp)
add_library(unlinked_sources OBJECT ${unlinked_sources})
set_target_properties(unlinked_sources PROPERTIES UNITY_BUILD OFF)
target_link_libraries(unlinked_sources PRIVATE bnn_formats)
target_compile_options(unlinked_sources PRIVATE -O0)
target_compile_definitions(unlinked_sources PRIVATE BNN_FIXTURES="")
