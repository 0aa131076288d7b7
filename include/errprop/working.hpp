#pragma once

// The formulas behind a result, to be shown. The figures that go with them are in its budget.

#include <optional>
#include <string>
#include <vector>

namespace errprop {

/// One formula, three ways.
struct Notation {
  std::string plain;  ///< in errprop's own syntax
  std::string text;   ///< for a terminal
  std::string latex;  ///< for math mode, with no package
};

struct Equation {
  Notation left;
  Notation right;
};

struct Derivative {
  std::string input;
  std::optional<Notation> formula;  ///< unless the language has none, as for tgamma
  Notation factor;                  ///< that without its sign, fit to stand in a product
  std::optional<Notation> chain;    ///< the chain rule, where it passes through other names
  std::optional<double> exponent;   ///< of the input, where the result is a product of powers
};

struct Working {
  Notation name;
  std::vector<Equation> model;      ///< the result's own, and then those that it draws on
  std::vector<std::string> inputs;  ///< all that they use, exact ones too
  std::vector<Equation> links;      ///< the derivatives that a `Derivative::chain` refers to
  std::vector<Derivative> derivatives;
};

}  // namespace errprop
