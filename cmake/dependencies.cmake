# Every dependency is a Debian 12 package; Makefile.dist lists them.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(BZip2 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)
find_library(PICOSAT_LIBRARY picosat REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
# Static, because each shared library adds to the start of every run.
find_library(PNG_ARCHIVE libpng.a REQUIRED)
find_library(JPEG_ARCHIVE libjpeg.a REQUIRED)
find_library(STB_ARCHIVE libstb.a REQUIRED)

find_library(CLP_ARCHIVE libClp.a REQUIRED)
find_library(COIN_UTILS_ARCHIVE libCoinUtils.a REQUIRED)
find_library(LAPACK_ARCHIVE lapack/liblapack.a REQUIRED)
find_library(BLAS_ARCHIVE blas/libblas.a REQUIRED)
set(BNN_CLP ${CLP_ARCHIVE} ${COIN_UTILS_ARCHIVE} ${LAPACK_ARCHIVE} ${BLAS_ARCHIVE}
    -l:libgfortran.a -l:libquadmath.a ZLIB::ZLIB BZip2::BZip2)

set(BNN_CORE_DEPENDENCIES ${BNN_CLP}
    fmt::fmt hwy::hwy Boost::headers Threads::Threads ${CADICAL_LIBRARY} ${PICOSAT_LIBRARY})
set(BNN_FORMAT_DEPENDENCIES
    Boost::program_options onnx_proto LibArchive::LibArchive OpenSSL::Crypto
    nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
    ${PNG_ARCHIVE} ${JPEG_ARCHIVE} ${STB_ARCHIVE}
    ZLIB::ZLIB LibLZMA::LibLZMA BZip2::BZip2 ${ZSTD_LIBRARY})
