#pragma once

#include <optional>
#include <string>
#include <vector>

#include "errprop/format.hpp"
#include "errprop/options.hpp"
#include "errprop/table.hpp"

namespace errprop {

/// What the command line asks for.
struct Command {
  std::vector<std::string> words;  ///< of the statements
  Options options;
  Printer printer;
  bool strict = false;

  std::optional<std::string> file;
  std::optional<std::string> csv;
  std::optional<std::string> readings;
  std::optional<std::string> fit;
  std::optional<std::string> covariance;
  std::optional<std::string> draws;
  std::vector<std::string> saved;
  std::optional<std::string> plot;
  std::vector<std::string> by;

  TableFile format;  ///< of every table, without a path
  bool write_header = true;

  /// With both tables, the fit only supplies the inputs of the rows.
  [[nodiscard]] bool fits() const { return fit && !csv; }

  [[nodiscard]] TableFile table(const std::string& path) const {
    TableFile file = format;
    file.path = path;
    return file;
  }
};

/// Nullopt where the command was answered here, as --help is.
std::optional<Command> read_command(const std::vector<std::string>& arguments);

}  // namespace errprop
