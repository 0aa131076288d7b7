add_executable(fuzzer fuzzer.cpp parsers.cpp)
target_include_directories(fuzzer PRIVATE .. ../../src)
target_link_libraries(fuzzer PRIVATE errprop)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
