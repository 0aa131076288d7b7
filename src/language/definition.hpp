#pragma once

#include "language/statement.hpp"

namespace errprop {

struct Definition;
using Defined = std::shared_ptr<const Definition>;

/// Correlations and conditions: what is known about inputs together.
using Relations = std::vector<Defined>;

/// A statement whose names have been looked up. It never changes, so a later definition of one of
/// those names leaves it as it was, and threads can share it.
struct Definition {
  Statement statement;
  /// What each name or quantity among its terms stands for, in order; of a correlation, its two
  /// inputs. Null for the variable of a log density.
  std::vector<Defined> operands;
  /// Those that stood on its batch line, and hold wherever it is used.
  std::shared_ptr<const Relations> relations;
  /// Set on a result that a batch line has reported: every correlation that its inputs then had.
  std::shared_ptr<const Relations> reported_under;
  std::size_t order = 0;  ///< among all statements, as written
  std::size_t depth = 0;
  bool is_constant = false;  ///< depends on no input
};

}  // namespace errprop
