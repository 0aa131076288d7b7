cmake_minimum_required(VERSION 4.4)
project(ratio CXX)

find_package(errprop REQUIRED)
add_executable(ratio ratio.cpp)
target_link_libraries(ratio PRIVATE errprop::errprop)
