#pragma once

#include <filesystem>
#include <string>

namespace errprop::test {

std::string read_file(const std::filesystem::path& path);

/// Bash in a directory of its own, with a copy of docs/examples and tests/stored, and errprop on
/// the PATH.
class Shell {
 public:
  Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  struct Outcome {
    std::string output;  ///< standard output and standard error
    int status;
  };
  [[nodiscard]] Outcome run(const std::string& command) const;
  /// Returns the file's full path.
  std::string write(const std::string& name, const std::string& contents);

 private:
  std::filesystem::path directory_;
};

}  // namespace errprop::test
