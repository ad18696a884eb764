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
