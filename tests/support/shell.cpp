#include "support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace errprop::test {

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

Shell::Shell() {
  std::string name = std::filesystem::temp_directory_path() / "errprop-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("can't make " + name);
  directory_ = name;
  std::filesystem::copy(SOURCE_DIRECTORY "/docs/examples", directory_);
  std::filesystem::copy(SOURCE_DIRECTORY "/tests/stored", directory_);
}

Shell::~Shell() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string Shell::write(const std::string& name, const std::string& contents) {
  std::ofstream(directory_ / name, std::ios::binary) << contents;
  return directory_ / name;
}

Shell::Outcome Shell::run(const std::string& command) const {
  std::ofstream(directory_ / ".command") << command << '\n';
  const std::string line = fmt::format(
      "cd '{}' && PATH='{}':$PATH LC_ALL=C.UTF-8 MAKEFLAGS= MAKELEVEL= bash .command </dev/null "
      ">.output 2>&1",
      directory_.string(), PROGRAM_DIRECTORY);
  const int status = std::system(line.c_str());  // NOLINT(cert-env33-c,*-command-processor)
  return {read_file(directory_ / ".output"), WEXITSTATUS(status)};
}

}  // namespace errprop::test
