#pragma once

#include "report/style.hpp"

namespace errprop {

/// Throws unless the name ends in a kind of picture that can be drawn.
void check_plot_name(const std::string& path);

/// Draw a report's fits, or else its results. It was made with `Options::density`.
void write_plot(const Report& report, const std::string& path, const Style& style);

}  // namespace errprop
