#pragma once

#include <optional>
#include <string>
#include <vector>

#include "errprop/options.hpp"
#include "report/formats.hpp"
#include "table/dialect.hpp"

namespace errprop {

/// What the command line asks for.
struct Command {
  std::vector<std::string> statements;
  Options options;
  Style style;
  const Format* format = formats().data();
  bool colour_errors = false;
  bool strict = false;

  std::optional<std::string> file;
  std::optional<std::string> csv;
  std::optional<std::string> readings;
  std::optional<std::string> fit;
  std::optional<std::string> plot;

  DialectHints dialect;

  bool write_header = true;
  std::vector<double> prior_odds;
};

/// Nullopt where the command was answered here, as --help is.
std::optional<Command> read_command(const std::vector<std::string>& arguments);

}  // namespace errprop
