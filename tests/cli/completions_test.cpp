#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

TEST(Completions, FinishOptionsAndTheirValuesAtATab) {
  const Shell shell;
  const std::string root = SOURCE_DIRECTORY;
  for (const auto& [program, setup] :
       {std::pair("bash --norc", R"(source "{}/scripts/completions/errprop.bash")"),
        {"zsh -f",
         R"(fpath=("{}/scripts/completions" $fpath); autoload compinit; compinit -uD)"}}) {
    for (const auto& [typed, arguments] : {std::pair("--bud", "[--budget]"),
                                           {"x/y x=1 --bud", "[x/y][x=1][--budget]"},
                                           {"--format=js", "[--format=json]"},
                                           {"--format js", "[--format][json]"},
                                           {"--csv=sta", "[--csv=stars.csv]"}}) {
      const std::string command =
          fmt::format("timeout 60 zsh '{}/tests/support/press-tab.zsh' '{}' '{}' '{}'", root,
                      program, fmt::format(fmt::runtime(setup), root), typed);
      EXPECT_EQ(shell.run(command).output, fmt::format("{}\n", arguments)) << program;
    }
  }
}

}  // namespace
}  // namespace errprop::test
