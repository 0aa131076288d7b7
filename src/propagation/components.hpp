#pragma once

#include "propagation/tangent.hpp"

namespace errprop {

/// A component of an input's uncertainty, as a share of its u.
struct LabelledShare {
  std::size_t input;
  std::string label;
  double share;
};

/// Add those of one input. Any without a label are "other".
void add_shares(std::vector<LabelledShare>& shares, std::size_t index, const Input& input);

/// The linear u of one point that is due to each label.
std::vector<LabelledPart> labelled_parts(const Tangent& tangent, const StatedInputs& stated,
                                         std::size_t point,
                                         const std::vector<LabelledShare>& shares);

/// Of one result, with "other" last. Empty unless some have a label, and they make up its u.
std::vector<LabelledPart> components_of(const Problem::Output& result, const Tangent& tangent,
                                        const Joint& joint);

}  // namespace errprop
