#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "errprop/error.hpp"
#include "errprop/note.hpp"
#include "errprop/report.hpp"
#include "errprop/rows.hpp"

namespace errprop {

enum class Format { text, json, plain, csv, tsv, latex, markdown };

/// In the order of `Format`.
std::vector<std::string_view> format_names();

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
  bool steps = false;
  bool targets = false;
  bool expanded = false;   ///< quote U, and say so
  bool rounds_up = false;  ///< never round a quoted uncertainty down
  bool batch = false;      ///< one of many reports

  enum class Ink { bold, dim, good, warning, error };
  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
  /// The text as it is to be written: in ASCII, if that was asked for.
  [[nodiscard]] std::string finish(std::string text) const;
};

/// What goes to standard output, and what to standard error.
struct Printout {
  std::string output;
  std::string diagnostics;
};

/// Turns records into text. A `place` is "file:line", or empty.
struct Printer {
  Format format = Format::text;
  Style style;
  bool colours_diagnostics = false;

  /// Whether reports must be made with `Options::details`.
  [[nodiscard]] bool needs_details() const;
  /// Likewise `Options::shares`.
  [[nodiscard]] bool needs_shares() const;

  /// What stands once, before the first report.
  [[nodiscard]] std::string header(double coverage) const;
  /// Warnings that the format has no room for are diagnostics.
  [[nodiscard]] Printout print(const Report& report, std::string_view place = {}) const;
  /// The cause, with its spot marked and its fix. In a batch the output stands for line `line`.
  [[nodiscard]] Printout print(const Error& error, std::size_t line = 0) const;
  /// As one line of JSON, whatever the format.
  [[nodiscard]] Printout print(const Group& group) const;
  /// A quiet style keeps only warnings.
  [[nodiscard]] Printout print(const Note& note) const;
};

/// A result as it should be quoted, without its name: "5.00 ± 0.56".
std::string quote(const Result& result, int digits = 2);

/// Throws unless the name ends in a kind of picture that can be drawn.
void check_plot_name(const std::string& path);

/// Draw a report's fits, or else its results. It was made with `Options::density`.
void write_plot(const Report& report, const std::string& path, const Style& style);

}  // namespace errprop
