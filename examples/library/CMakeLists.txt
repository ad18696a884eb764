cmake_minimum_required(VERSION 3.25)
project(robust_radius CXX)

find_package(bnn2cnf 1.0 REQUIRED)
add_executable(robust_radius robust_radius.cpp)
target_link_libraries(robust_radius PRIVATE bnn2cnf::formats)
