# How a target is compiled: in which pieces, how well optimized, and with which sanitizers.

if(BNN_FUZZ)
  set(BNN_SANITIZE address,undefined,fuzzer-no-link)
endif()
if(BNN_SANITIZE)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "Sanitizers need clang: add -DCMAKE_CXX_COMPILER=clang++ in a new folder")
  endif()
  add_compile_options(-fsanitize=${BNN_SANITIZE} -fno-sanitize-recover=all -O1 -gline-tables-only)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${BNN_SANITIZE})
endif()

# Under CMAKE_UNITY_BUILD each folder is one translation unit, which builds and lints several times
# faster. Names in anonymous namespaces must therefore be unique within a folder.
function(bnn_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  # Highway compiles these once for each instruction set, by including them again.
  list(FILTER sources EXCLUDE REGEX "_simd\\.cpp$")
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# For code that no run spends its time in. At this level GCC takes std::optional for uninitialized.
function(bnn_optimize_lightly target)
  target_compile_options(${target} PRIVATE
    "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-O1;-Wno-maybe-uninitialized>")
endfunction()
