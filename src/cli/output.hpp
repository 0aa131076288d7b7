#pragma once

#include <string_view>

#include "errprop/format.hpp"

namespace errprop {

/// Write all of `text` at once. A failed write to standard output throws.
void write_output(std::string_view text);
void write_diagnostic(std::string_view text);

void write(const Printout& printout);

}  // namespace errprop
