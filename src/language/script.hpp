#pragma once

#include <variant>

#include "base/lines.hpp"
#include "language/bound_job.hpp"

namespace errprop {

/// A batch file, read as one job a line.
class Script {
 public:
  /// Of `arguments`, the formulas come as a last line, and all else holds for every line.
  Script(LineReader& lines, std::vector<Statement> arguments);

  struct Line {
    std::size_t number;                 ///< 0 for the arguments
    std::variant<BoundJob, Error> job;  ///< a job may ask nothing
  };
  std::optional<Line> next();

  /// The arguments that no line has used.
  [[nodiscard]] std::vector<std::string> unused() const { return scope_.unused(); }

 private:
  BoundJob read(std::string_view line);

  LineReader* lines_;
  std::vector<Statement> last_line_;
  Scope scope_;
  /// While no line has asked anything: the inputs and constants so far, to report at the end.
  std::optional<std::vector<std::string>> unreported_{std::in_place};
};

/// The names that a file's lines use before any of them shares a definition.
std::vector<std::string> undefined_names(const std::vector<std::string>& lines,
                                         const std::vector<Statement>& arguments);

}  // namespace errprop
