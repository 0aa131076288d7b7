#pragma once

#include <cstddef>
#include <vector>

#include "language/bound_job.hpp"

namespace errprop {

/// What `name`, a part of the statement's text, stands for where nothing defines it: π, or e in
/// e^x.
std::optional<Real> default_constant(const Statement& user, std::string_view name);

/// Look up the names in `statements`, among themselves first and then in `outer`, which may be
/// null. The definitions keep the statements' order, counted on from `first_order`.
std::vector<Defined> bind_names(std::vector<Statement> statements, const Scope* outer,
                                std::size_t first_order);

}  // namespace errprop
