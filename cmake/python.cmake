# The Python module, as the package python/bnn2cnf in the build folder.
file(GLOB python_sources CONFIGURE_DEPENDS tools/python/*.cpp)
set(python_package ${PROJECT_BINARY_DIR}/python/bnn2cnf)
Python3_add_library(bnn_python MODULE WITH_SOABI ${python_sources})
set_target_properties(bnn_python PROPERTIES OUTPUT_NAME __init__ CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${python_package})
target_link_libraries(bnn_python PRIVATE bnn_common pybind11::headers)
# Nothing of the libraries is exported, so the module cannot clash with another.
target_link_options(bnn_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(bnn_python PRIVATE BNN_VERSION="${PROJECT_VERSION}")
bnn_unite_by_folder(bnn_python)
bnn_optimize_lightly(bnn_python)
configure_file(tools/python/__init__.pyi ${python_package}/__init__.pyi COPYONLY)
file(TOUCH ${python_package}/py.typed)

set(BNN_PYTHON_DESTINATION lib/python3/dist-packages CACHE STRING "Where the module is installed")
install(TARGETS bnn_python DESTINATION ${BNN_PYTHON_DESTINATION}/bnn2cnf)
install(FILES ${python_package}/__init__.pyi ${python_package}/py.typed
        DESTINATION ${BNN_PYTHON_DESTINATION}/bnn2cnf)
