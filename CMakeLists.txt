cmake_minimum_required(VERSION 3.25)
project(bnn2cnf VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Compiler toolchain for verifying binarized neural networks")

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(BNN_FUZZ "Build the fuzz targets, with sanitizers throughout (needs clang)" OFF)
set(BNN_SANITIZE "" CACHE STRING "Sanitizers for the target library_tests (needs clang)")
option(BNN_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A fused multiply-add would move thresholds, so float expressions are never contracted.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-sign-compare
                    -Wno-missing-field-initializers $<$<BOOL:${BNN_WERROR}>:-Werror>)
# GCC 12 reports overlaps and overflows in correct std::string and std::vector code.
add_compile_options(
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-array-bounds>")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/compiling.cmake)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(python_default ON)
endif()
option(BNN_PYTHON "Build the Python module if Python and pybind11 are there" ${python_default})
if(BNN_PYTHON)
  find_package(Python3 COMPONENTS Interpreter Development.Module)
  if(Python3_FOUND)
    find_package(pybind11 CONFIG)
  endif()
endif()
if(pybind11_FOUND AND BNN_PYTHON)
  # One set of objects serves the programs and the module. Calls stay direct and can be inlined.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  add_compile_options(-fno-semantic-interposition)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS lib/*.cpp)
add_library(bnn_core STATIC ${core_sources})
target_include_directories(bnn_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/bnn2cnf>)
target_compile_features(bnn_core PUBLIC cxx_std_20)
target_link_libraries(bnn_core PUBLIC ${BNN_CORE_DEPENDENCIES})
bnn_unite_by_folder(bnn_core)

file(GLOB_RECURSE format_sources CONFIGURE_DEPENDS formats/*.cpp)
if(BNN_SANITIZE AND NOT BNN_FUZZ)
  # This build is for the library's tests, which only load small networks through these.
  list(FILTER format_sources INCLUDE REGEX "/formats/(onnx|stream|dimacs|image)/[^/]*$")
  set(format_options -O0)
endif()
add_library(bnn_formats STATIC ${format_sources})
target_link_libraries(bnn_formats PUBLIC bnn_core ${BNN_FORMAT_DEPENDENCIES})
target_compile_options(bnn_formats PRIVATE ${format_options})
bnn_unite_by_folder(bnn_formats)

file(GLOB common_sources CONFIGURE_DEPENDS tools/common/*.cpp)
add_library(bnn_common STATIC ${common_sources})
target_link_libraries(bnn_common PUBLIC bnn_formats)
target_compile_definitions(bnn_common PRIVATE BNN_VERSION="${PROJECT_VERSION}")
bnn_unite_by_folder(bnn_common)
bnn_optimize_lightly(bnn_common)

file(GLOB main_sources CONFIGURE_DEPENDS tools/*/main.cpp)
foreach(main ${main_sources})
  get_filename_component(folder ${main} DIRECTORY)
  get_filename_component(tool ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(REMOVE_ITEM sources ${main})
  add_executable(${tool} ${main})
  target_link_libraries(${tool} PRIVATE bnn_common)
  bnn_optimize_lightly(${tool})
  if(sources)
    # A library, so that tests can link a program's parts.
    add_library(${tool}_parts STATIC ${sources})
    target_link_libraries(${tool}_parts PUBLIC bnn_common)
    bnn_unite_by_folder(${tool}_parts)
    bnn_optimize_lightly(${tool}_parts)
    target_link_libraries(${tool} PRIVATE ${tool}_parts)
  endif()
  list(APPEND BNN_TOOLS ${tool})
endforeach()

if(pybind11_FOUND AND BNN_PYTHON)
  include(cmake/python.cmake)
endif()

if(BNN_FUZZ)
  add_subdirectory(tests/fuzz)
else()
  include(cmake/install.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
