#pragma once

// The parts of each format, which `Printer` puts together.

#include <string>
#include <string_view>

#include "errprop/format.hpp"

namespace errprop {

std::string text_header(const Style& style, double coverage);
std::string render_text(const Report& report, const Style& style);
std::string render_json(const Report& report, const Style& style);
std::string render_json(const Group& group, const Style& style);
std::string json_failure(const Error& error, std::size_t line, const Style& style);
std::string render_plain(const Report& report, const Style& style);
std::string separated_header(char separator, const Style& style);
std::string render_separated(char separator, const Report& report, const Style& style);
std::string render_latex(const Report& report, const Style& style);
std::string markdown_header(const Style& style, double coverage);
std::string render_markdown(const Report& report, const Style& style);

/// Whether the text report has one line for each result.
bool is_compact(const Style& style);

std::string render_error(const Error& error, const Style& style);
std::string render_warnings(const Report& report, std::string_view place, const Style& style);
std::string render_note(const Note& note, const Style& style);

}  // namespace errprop
