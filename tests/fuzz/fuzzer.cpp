#include <cstdint>

#include "fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  errprop::test::exercise({data, data + size});
  return 0;
}
