#pragma once

#include <string>

namespace errprop {

/// Text as a gnuplot string, in which nothing is run or expanded.
std::string gnuplot_string(std::string_view text);

/// Run a script, and save what it draws. The file's name never enters the script, and the file is
/// left as it was unless gnuplot succeeds.
void run_gnuplot(const std::string& script, const std::string& path);

}  // namespace errprop
