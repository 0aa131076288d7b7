#pragma once

#include <string>
#include <vector>

#include "language/statement.hpp"

namespace errprop {

/// Add an input for each of `names` that is a result or a fitted parameter in files of errprop's
/// JSON, with their correlations. Throws where one that matters is in neither them nor the job.
void add_saved(std::vector<Statement>& statements, const std::vector<std::string>& paths,
               const std::vector<std::string>& names);

}  // namespace errprop
