#pragma once

#include <map>

#include "language/bound_job.hpp"

namespace errprop {

/// The units that make a model consistent, built from the symbols of its columns and inputs: in
/// y=a+b*x, with y in V and x in ms, b is in V/ms. `unknowns` are the inputs that have no unit yet.
/// Where there is a choice, the later ones stay pure numbers.
std::map<std::string, Unit> infer_units(const Definition& model, const Unit& response,
                                        const std::vector<std::string>& unknowns);

}  // namespace errprop
