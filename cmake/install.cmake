# Programs, man pages, bash completion, docs, the library with its CMake package, and the .deb.
include(CMakePackageConfigHelpers)

install(TARGETS ${BNN_TOOLS})
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
foreach(tool ${BNN_TOOLS})
  add_custom_command(TARGET ${tool} POST_BUILD
    COMMAND ${tool} --manual > ${generated}/${tool}.1
    COMMAND ${tool} --completion > ${generated}/${tool})
  install(FILES ${generated}/${tool}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/${tool}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bnn2cnf)
set_target_properties(bnn_core PROPERTIES EXPORT_NAME core)
set_target_properties(bnn_formats PROPERTIES EXPORT_NAME formats)
install(TARGETS bnn_core bnn_formats EXPORT bnn2cnf-targets)
install(EXPORT bnn2cnf-targets NAMESPACE bnn2cnf:: DESTINATION ${package_folder})
install(DIRECTORY lib formats DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bnn2cnf
        FILES_MATCHING PATTERN "*.hpp")
write_basic_package_version_file(${generated}/bnn2cnf-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/bnn2cnf-config.cmake cmake/dependencies.cmake
              ${generated}/bnn2cnf-config-version.cmake DESTINATION ${package_folder})

set(CPACK_PACKAGE_CONTACT "The bnn2cnf authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "picosat, cadical, python3-numpy")
set(CPACK_PACKAGE_DESCRIPTION "Turns an ONNX network and a property into a formula for any SAT, MaxSAT\nor MILP solver, and the solver's model back into a replayed witness.")
include(CPack)
