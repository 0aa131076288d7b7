find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(errprop_tests ${test_sources} fuzz/parsers.cpp)
add_dependencies(errprop_tests errprop_program)
target_include_directories(errprop_tests PRIVATE . ../src)
target_compile_definitions(errprop_tests PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
                           PROGRAM_DIRECTORY="$<TARGET_FILE_DIR:errprop_program>")
target_compile_options(errprop_tests PRIVATE -O1)  # they compile in half the time
target_precompile_headers(errprop_tests PRIVATE <gmock/gmock.h> <fmt/format.h> <random>)
target_link_libraries(errprop_tests PRIVATE errprop GTest::gmock_main Boost::headers
                      muparser::muparser nlohmann_json::nlohmann_json)

include(GoogleTest)
gtest_discover_tests(errprop_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
