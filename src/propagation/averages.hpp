#pragma once

#include <set>
#include <string>

#include "propagation/propagate.hpp"
#include "propagation/weighing.hpp"

namespace errprop {

/// Find the weights of each average of several terms, and put them in the joints of both frames.
std::vector<Weighing> fill_averages(const Model& model, Joint& plain, Joint& precise);

/// As `propagate`, for a model with averages of several terms, whose weights follow from its
/// inputs.
Report propagate_averages(const Model& model, const JointMaker& make_joint, const Options& options,
                          Detail detail);

/// The slope of a result in one input, which has no uncertainty, over a step of this size.
double slope_in(const Model& model, const Problem::Output& result, simd::Array values,
                std::size_t input, double step);

/// Drop the inputs that have no name, and make one of all that have the same among `merged`. Of
/// those, the first stands for all.
void tidy_inputs(Report& report, const std::set<std::string>& merged = {});

/// Change a result, and its copy with more digits if it has one.
template <typename Change>
void change_result(Result& result, const Change& change) {
  change(result);
  if (!result.centred) return;
  Result centred = *result.centred;
  change(centred);
  result.centred = std::make_shared<const Result>(std::move(centred));
}

}  // namespace errprop
