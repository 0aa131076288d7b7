#pragma once

// Errors that all the rows of a table share, and the pieces from which formulas of them are built.

#include <string>
#include <vector>

#include "model/problem.hpp"

namespace errprop {

/// The same problem with the inputs that all rows share first, in the order of their names. The
/// axes of correlated ones are then the same in every job that has them.
Problem with_shared_first(const Problem& problem);

/// A name for the axis of each shared input: its own; or for the correlated a and b, a__b__1 and
/// a__b__2. It is empty for a quantity that has no name.
std::vector<std::string> axis_names(const Problem& problem);

/// The inputs of which such a name is an axis; empty for any other name.
std::vector<std::string> members_of_axis(std::string_view name);

/// In the name of a shared error that comes of a sum in a row's formula: it differs by row, since
/// that row's own part is taken out of it; or it holds for one group, whose columns follow.
inline constexpr std::string_view tied_mark = "__tied";
inline constexpr std::string_view group_mark = "__by_";

/// An input's distance from its value, in units of its u; or 0 where it has none.
NodeId standardised(Problem& problem, std::size_t input);

/// An exact input: the number that a slot has in each row.
NodeId add_column(Problem& problem, const Number& column);

/// For `count` independent inputs whose u rest on one estimate, and so count as one term in the
/// dof.
std::shared_ptr<const CorrelatedBlock> independent_block(std::size_t count);

/// Make some members of blocks independent of all others, though they rest on the same estimate.
void give_own_axes(Problem& problem, const std::vector<std::size_t>& inputs);

/// The standardised error of a shared input of `given`: the one itself, or an axis of the
/// correlated ones. It is made in `problem`, which starts with the same inputs.
NodeId typed_axis(const Problem& given, Problem& problem, std::size_t axis);

}  // namespace errprop
