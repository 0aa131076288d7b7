cmake_minimum_required(VERSION 3.22)
project(ratio CXX)

find_package(errprop REQUIRED)
add_executable(ratio ratio.cpp)
target_link_libraries(ratio PRIVATE errprop::errprop)
