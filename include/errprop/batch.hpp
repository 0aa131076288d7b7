#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "errprop/format.hpp"
#include "errprop/job.hpp"
#include "errprop/options.hpp"

namespace errprop {

/// A file of one job a line, whose lines may build on earlier ones.
struct Batch {
  /// A line that asked something, or that failed.
  struct Line {
    std::size_t number;  ///< 0 for the formulas among `statements`
    std::variant<Report, Error> answer;
    Printout printout;  ///< where there is a `printer`
  };

  std::string path;  ///< "-" for standard input
  /// Their formulas come as a last line, and all else holds for every line.
  std::vector<std::string> statements;
  Options options;
  Sources sources;  ///< but for a model file
  /// Given here, it prints each line on the thread that answered it.
  std::optional<Printer> printer;

  /// Answer the lines on all cores. `use` is given those that are ready, in order and from one
  /// thread at a time, without waiting for more of the file. A line's error doesn't stop the rest.
  void run(const std::function<void(std::vector<Line>&)>& use) const;
};

}  // namespace errprop
