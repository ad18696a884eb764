find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(bnn_test_support STATIC ${support_sources})
target_link_libraries(bnn_test_support PUBLIC bnn_formats GTest::gtest)
# Test code is long and runs briefly: compiling it quickly matters more.
target_compile_options(bnn_test_support PUBLIC -O0)
set_source_files_properties(support/environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "BNN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BNN_PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

# One test program for each folder of lib/ and formats/ tests, and one for cli/.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source ${test_sources})
  get_filename_component(folder ${source} DIRECTORY)
  string(REPLACE "/" "_" program "test_${folder}")
  if(NOT TARGET ${program})
    add_executable(${program})
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${program} PRIVATE bnn_test_support GTest::gmock GTest::gtest_main)
    add_test(NAME ${program} COMMAND ${program} --gtest_brief=1)
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()
