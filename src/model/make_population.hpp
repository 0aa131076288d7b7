#pragma once

#include <vector>

#include "model/joint.hpp"
#include "montecarlo/population.hpp"

namespace errprop {

enum class StudentInputs { as_given, as_normal };

/// How to draw the inputs. Adds a warning where the draws can't have a stated correlation.
Population make_population(const Joint& joint, StudentInputs student,
                           std::vector<Warning>& warnings);

/// Whether the two ways differ.
bool has_student(const Joint& joint);

}  // namespace errprop
