#include "fuzz/parsers.hpp"
#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

/// tests/fuzz/inputs holds the fuzzer's seeds, and an input for each kind of fault that it has
/// found.
TEST(Fuzz, KeptInputsAreAnsweredOrRefused) {
  int count = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(SOURCE_DIRECTORY "/tests/fuzz/inputs")) {
    EXPECT_NO_THROW(exercise(read_file(entry.path()))) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 5);
}

}  // namespace
}  // namespace errprop::test
