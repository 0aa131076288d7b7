#pragma once

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Refuse a column whose heading has no known unit in its brackets.
void require_unit(const Source& table, std::size_t column);

/// Give an input whose columns have slots the units of their headings.
void adopt_units(Statement& input, const Source& table);

/// Add to an error in a job's units that they came from the table, if they did.
void advise_on_units(Error& error, const Source& table);

}  // namespace errprop
