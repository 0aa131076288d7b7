#pragma once

#include <string>
#include <vector>

namespace errprop {

/// A covariance matrix from a file, as standard uncertainties and correlations.
struct Covariance {
  std::string file;
  std::vector<std::string> names;  ///< empty where it is that of a column's rows
  std::vector<std::string> units;  ///< in its header, which are those of the sigmas
  std::vector<double> sigmas;
  std::vector<double> correlation;  ///< by rows
};

}  // namespace errprop
