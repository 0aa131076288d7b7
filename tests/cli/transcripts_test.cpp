// Runs every example in the README, docs/ and the man page, and the cases in tests/commands.
//
// A transcript is a `console` block (in the man page, an .EX block) of `$ command` lines, each with
// its output, and `[N]` after that for a status other than 0. `[...]` stands for any text.

#include <regex>

#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

namespace fs = std::filesystem;

struct Step {
  std::string command;
  std::string output;
};

std::string without_roff(std::string text) {
  for (const auto& [escape, plain] : {std::pair(R"(\\-)", "-"),
                                      {R"(\\\(aq)", "'"},
                                      {R"(\\\(ha)", "^"},
                                      {R"(\\\(ti)", "~"},
                                      {R"(\\e)", "\\"}}) {
    text = std::regex_replace(text, std::regex(escape), plain);
  }
  return text;
}

std::vector<Step> steps_in(const fs::path& path) {
  std::vector<Step> steps;
  bool is_inside = false;
  for (const std::string& line :
       split(path.extension() == ".1" ? without_roff(read_file(path)) : read_file(path), '\n')) {
    if (line.starts_with("```") || line == ".EX" || line == ".EE") {
      is_inside = line == "```console" || line == ".EX";
    } else if (is_inside && line.starts_with("$ ")) {
      steps.push_back({line.substr(2)});
    } else if (is_inside) {
      Step& step = steps.at(steps.size() - 1);
      step.command.ends_with('\\') ? step.command += '\n' + line : step.output += line + '\n';
    }
  }
  return steps;
}

bool matches(std::string_view output, std::string_view pattern) {
  constexpr std::string_view gap = "[...]";
  const std::size_t at = pattern.find(gap);
  if (at == std::string_view::npos || !output.starts_with(pattern.substr(0, at)))
    return output == pattern;
  for (std::size_t end = at; end <= output.size(); ++end) {
    if (matches(output.substr(end), pattern.substr(at + gap.size()))) return true;
  }
  return false;
}

std::vector<fs::path> documents() {
  const fs::path root = SOURCE_DIRECTORY;
  std::vector<fs::path> paths{root / "README.md", root / "man/errprop.1"};
  for (const char* folder : {"docs", "tests/commands"}) {
    for (const fs::path& path : fs::directory_iterator(root / folder)) {
      if (path.extension() == ".md" && read_file(path).contains("```console"))
        paths.push_back(path);
    }
  }
  std::ranges::sort(paths);
  return paths;
}

class Transcript : public testing::TestWithParam<fs::path> {};

TEST_P(Transcript, IsWhatErrpropPrints) {
  const Shell shell;
  const std::vector<Step> steps = steps_in(GetParam());
  ASSERT_FALSE(steps.empty());
  for (const auto& [command, expected] : steps) {
    auto [output, status] = shell.run(command);
    if (status != 0) output += fmt::format("[{}]\n", status);
    EXPECT_TRUE(matches(output, expected)) << "$ " << command << "\n"
                                           << output << "but the text has\n"
                                           << expected;
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Transcript, testing::ValuesIn(documents()), [](const auto& info) {
  const fs::path path = fs::relative(info.param, SOURCE_DIRECTORY).replace_extension();
  return std::regex_replace(path.string(), std::regex("\\W"), "_");
});

std::set<std::string> options_in(const std::string& text, const char* pattern) {
  const std::regex option(pattern);
  std::set<std::string> found;
  for (auto match = std::sregex_iterator(text.begin(), text.end(), option);
       match != std::sregex_iterator(); ++match)
    found.insert((*match)[1]);
  return found;
}

TEST(Options, AreTheSameInHelpTheManPageAndTheCompletions) {
  constexpr const char* dashed = R"((?:^|[\s,{('"])(--[a-z][a-z-]+|-[a-z])(?![\w-]))";
  const Shell shell;
  const auto listed_by = [&](const std::string& command) {
    return options_in(shell.run(command).output, dashed);
  };
  const auto help = listed_by("errprop --help | grep -E '^ +-' | cut -c1-24");
  EXPECT_GT(help.size(), 30);
  const std::string completions = SOURCE_DIRECTORY "/scripts/completions/";
  EXPECT_EQ(help, listed_by("sed -n '/^.SH OPTIONS/,/^.SH [^O]/p' '" SOURCE_DIRECTORY
                            R"(/man/errprop.1' | grep -A1 '^.TP' | tr -d '\\')"));
  EXPECT_EQ(help, listed_by("source '" + completions +
                            "errprop.bash'; COMP_WORDS=(errprop -) COMP_CWORD=1 _errprop errprop - "
                            "errprop; echo ${COMPREPLY[@]}"));
  EXPECT_EQ(help, listed_by("fish -N -c \"source '" + completions +
                            "errprop.fish'; complete -C 'errprop -'\" | cut -f1 | tr '\\n' ' '"));
  EXPECT_EQ(help, listed_by("zsh -c \"_arguments() { print -- \\${@%%[[]*} }; source '" +
                            completions + "_errprop'\""));
}

}  // namespace
}  // namespace errprop::test
