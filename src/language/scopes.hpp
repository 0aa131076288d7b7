#pragma once

// The names that a function, a root or an integral binds.

#include "language/definition.hpp"

namespace errprop {

/// Whether a name is a parameter of the statement, or the variable of a root or an integral in it.
bool binds(const Statement& statement, std::string_view name);

/// In `f=x^2` `integral(f,x,0,1)`, the x of f is the job's, so f would pass for a constant.
void refuse_hidden_uses(const Definition& definition);

}  // namespace errprop
