// scripts/common.sh, on a PATH that holds only stand-ins for Debian's tools.

#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// What a build prints, where `tools` defines some commands as functions. CMake always fails.
std::string build_with(const std::string& tools) {
  Shell shell;
  shell.write("try.sh", "source '" SOURCE_DIRECTORY "/scripts/common.sh'\n" + tools + R"sh(
set -euo pipefail
mkdir bin
ln -s $(command -v getconf grep) bin
unset CONDA_PREFIX
PATH=$PWD/bin
sudo() { "$@"; }
env() { shift; "$@"; }
cmake() { echo "CMake ran"; false; }
build build errprop_program
)sh");
  return shell.run("bash try.sh").output;
}

TEST(Setup, NeverRemovesAPackageNorAsksForGnuplot) {
  EXPECT_THAT(build_with("apt-get() { echo apt $*; }"),
              AllOf(testing::ContainsRegex("apt install .*--no-remove .*libfmt-dev"),
                    Not(HasSubstr("gnuplot")), Not(HasSubstr("As root"))));
}

TEST(Setup, AsksOnlyForWhatIsMissing) {
  EXPECT_THAT(build_with("apt-get() { :; }\n"
                         "dpkg-query() { printf 'installed %s\\n' $@ | grep -v libfmt-dev; }"),
              HasSubstr("Installing with apt: libfmt-dev\n"));
}

TEST(Setup, TriesTheBuildAnywayAndSaysWhatToDoIfThatFails) {
  EXPECT_THAT(build_with("apt-get() { return 100; }"),
              AllOf(HasSubstr("CMake ran"), HasSubstr("As root, run: apt-get install ninja-build"),
                    HasSubstr("docs/install.md")));
  EXPECT_THAT(build_with(""), AllOf(HasSubstr("CMake ran"), HasSubstr("There is no apt here"),
                                    HasSubstr("docs/install.md")));
}

}  // namespace
}  // namespace errprop::test
