# Every dependency is a Debian 12 package; Makefile.dist lists them.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
# Programs link these statically, because each shared library adds to the start of every run. Their
# archives are not position-independent, so the Python module takes the shared ones.
set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
foreach(name picosat png jpeg stb archive nettle z lzma bz2 zstd Clp CoinUtils)
  string(TOUPPER ${name} variable)
  find_library(${variable}_STATIC lib${name}.a REQUIRED)
  find_library(${variable}_SHARED ${name} REQUIRED)
  set(${variable}_ARCHIVE "$<IF:${is_program},${${variable}_STATIC},${${variable}_SHARED}>")
endforeach()

find_library(LAPACK_ARCHIVE lapack/liblapack.a REQUIRED)
find_library(BLAS_ARCHIVE blas/libblas.a REQUIRED)
set(BNN_CLP ${CLP_ARCHIVE} ${COINUTILS_ARCHIVE})
foreach(library ${LAPACK_ARCHIVE} ${BLAS_ARCHIVE} -l:libgfortran.a -l:libquadmath.a)
  list(APPEND BNN_CLP "$<${is_program}:${library}>")
endforeach()
list(APPEND BNN_CLP ${Z_ARCHIVE} ${BZ2_ARCHIVE})

# As needed, so that Highway's shared library is left out; lib/base/simd_targets.cpp says why.
set(BNN_CORE_DEPENDENCIES -Wl,--as-needed ${BNN_CLP}
    fmt::fmt hwy::hwy Boost::headers Threads::Threads ${CADICAL_LIBRARY} ${PICOSAT_ARCHIVE})
set(BNN_FORMAT_DEPENDENCIES
    Boost::program_options onnx_proto ${ARCHIVE_ARCHIVE} ${NETTLE_ARCHIVE}
    nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
    ${PNG_ARCHIVE} ${JPEG_ARCHIVE} ${STB_ARCHIVE}
    ${ISAL_LIBRARY} ${Z_ARCHIVE} ${LZMA_ARCHIVE} ${BZ2_ARCHIVE} ${ZSTD_ARCHIVE})
