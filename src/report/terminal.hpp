#pragma once

// Laying out text in columns of fixed width.

#include "report/sheet.hpp"
#include "report/steps.hpp"

namespace errprop {

inline constexpr std::size_t page_width = 88;

std::string padded(const std::string& text, std::size_t width, char alignment = 'l');

/// A paragraph, folded between words.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t hanging);

/// The rows, each as a line without its end.
std::vector<std::string> aligned(Sheet sheet, const Style& style);

/// These start with an empty line, unless they are empty.
std::string laid_out(const Sheet& sheet, const Style& style);
std::string laid_out(const Paragraph& paragraph, const Style& style);

}  // namespace errprop
