#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "errprop/error.hpp"
#include "errprop/report.hpp"

namespace errprop {

/// How a report is shown. Nothing here changes a figure.
struct Style {
  int digits = 2;
  bool concise = false;
  bool quiet = false;
  bool budget = false;
  bool gum_terms = false;
  bool ascii = false;
  bool colour = false;
  bool histogram = false;
  bool batch = false;  ///< one of many reports

  enum class Ink { bold, dim, good, warning, error };
  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
  /// The text as it is to be written: in ASCII, if that was asked for.
  [[nodiscard]] std::string finish(std::string text) const;
};

/// An error with its spot marked and its fix. `place` is "file:line", or empty.
std::string render_error(const Error& error, std::string_view place, const Style& style);

/// A report's warnings, for standard error.
std::string render_warnings(const Report& report, std::string_view place, const Style& style);

}  // namespace errprop
