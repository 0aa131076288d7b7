cmake_minimum_required(VERSION 4.4)
project(errprop VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Propagate uncertainties by three methods, and say which to quote")

option(ERRPROP_TESTS "Build the tests" OFF)
option(ERRPROP_PYTHON "Build the Python module" OFF)
option(ERRPROP_WERROR "Treat warnings as errors" OFF)
option(ERRPROP_FUZZ "Build the fuzzers; needs clang" OFF)
set(ERRPROP_SANITIZE "" CACHE STRING "Sanitizers, as in address,undefined")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "errprop needs GCC 16; docs/install.md says where to get it")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(GNUInstallDirs)

# No -ffast-math: NaN marks a draw outside the domain. No -march=native: see the kernels below.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                    -fno-trapping-math -ffp-contract=off -fno-semantic-interposition
                    -ffunction-sections -fdata-sections
                    $<$<BOOL:${ERRPROP_WERROR}>:-Werror>)
if(ERRPROP_SANITIZE)
  add_compile_options(-fsanitize=${ERRPROP_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ERRPROP_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
if(ERRPROP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(scripts/cmake/dependencies.cmake)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli/[^/]*|simd/kernels\\.cpp)$")
add_library(errprop STATIC ${library_sources})
add_library(errprop::errprop ALIAS errprop)
target_compile_features(errprop PUBLIC cxx_std_23)
target_include_directories(errprop PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(errprop
  PUBLIC fmt::fmt
  PRIVATE muparser::muparser PkgConfig::SLEEF PkgConfig::UTF8PROC Threads::Threads
          $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:Eigen3::Eigen>
          $<BUILD_INTERFACE:FastFloat::fast_float>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(errprop PRIVATE ERRPROP_VERSION="${PROJECT_VERSION}")
target_precompile_headers(errprop PRIVATE <algorithm> <cmath> <functional> <map> <memory>
                          <optional> <span> <string> <vector> <fmt/ranges.h>)

# One source, compiled for each instruction set. src/simd/dispatch.cpp chooses at run time.
function(add_kernels set)
  add_library(kernels_${set} OBJECT src/simd/kernels.cpp)
  target_include_directories(kernels_${set} PRIVATE src)
  target_compile_definitions(kernels_${set} PRIVATE ERRPROP_INSTRUCTION_SET=${set})
  target_compile_options(kernels_${set} PRIVATE -O3 -ffp-contract=fast ${ARGN})
  # So that independent chains of steps are interleaved; see fill_block.
  target_compile_options(kernels_${set} PRIVATE
                         "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
  target_link_libraries(kernels_${set} PRIVATE PkgConfig::SLEEF)
  target_sources(errprop PRIVATE $<TARGET_OBJECTS:kernels_${set}>)
endfunction()
add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mprefer-vector-width=512)
endif()

# The program sees only the public headers, so whatever it does, a library user can.
# The Python module shares its reader of options.
file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER program_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(command_line STATIC ${program_sources})
target_include_directories(command_line INTERFACE src/cli)
target_link_libraries(command_line PUBLIC errprop PRIVATE CLI11::CLI11)
target_link_options(command_line INTERFACE LINKER:--gc-sections)
if(NOT ERRPROP_SANITIZE)
  # So that both run where the system's C++ library is older than the compiler's, as on Debian 12.
  # Their own copy stays hidden from the libraries that load the system's.
  target_link_options(command_line INTERFACE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()

add_executable(errprop_program src/cli/main.cpp)
set_target_properties(errprop_program PROPERTIES OUTPUT_NAME errprop INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(errprop_program PRIVATE command_line)

include(scripts/cmake/install.cmake)

add_executable(library_benchmark EXCLUDE_FROM_ALL scripts/benchmarks/library.cpp)
target_link_libraries(library_benchmark PRIVATE errprop)

if(ERRPROP_PYTHON)
  add_subdirectory(python)
endif()
if(ERRPROP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ERRPROP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
