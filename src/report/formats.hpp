#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/style.hpp"

namespace errprop {

/// A way to write reports. A new one is a file, and a line in `formats`.
struct Format {
  std::string_view name;
  /// What stands once before the first report; may be null.
  std::string (*header)(const Style& style, double coverage);
  std::string (*render)(const Report& report, const Style& style);
  /// What stands for a batch line that failed; may be null.
  std::string (*failure)(const Error& error, std::size_t line, const Style& style);
  /// Whether `render` shows the warnings; else they go to standard error.
  bool (*shows_warnings)(const Style& style);
};

std::span<const Format> formats();

std::string text_header(const Style& style, double coverage);
std::string render_text(const Report& report, const Style& style);
std::string render_json(const Report& report, const Style& style);
std::string json_failure(const Error& error, std::size_t line, const Style& style);
std::string render_plain(const Report& report, const Style& style);
std::string separated_header(char separator, const Style& style);
std::string render_separated(char separator, const Report& report, const Style& style);
std::string render_latex(const Report& report, const Style& style);
std::string markdown_header(const Style& style, double coverage);
std::string render_markdown(const Report& report, const Style& style);

}  // namespace errprop
