#pragma once

#include "language/bound_job.hpp"
#include "model/problem.hpp"

namespace errprop {

/// The problem that a job's statements describe. Throws where their units don't agree.
Problem make_problem(BoundJob bound);

/// An input of a job on its own, with any formulas in it compiled.
NamedQuantity quantity_of(const Definition& input, const std::shared_ptr<const void>& owner);

}  // namespace errprop
