#pragma once

// A narrow peak, a window or a ripple can lie between a few probes of a formula. It can't hide from
// the argument that makes it: that of exp(-(x/w)^2) swings widely wherever the probes fall.

#include "model/model.hpp"

namespace errprop {

struct Watched {
  /// A part is safe while it moves by less than fixed + relative·|its value|.
  struct Part {
    double fixed;
    double relative;
  };
  Program program;  ///< gives the model's one result, and then each part
  std::vector<Part> parts;
};

/// Of a model that has one result.
Watched watched_parts(const Model& model);

}  // namespace errprop
