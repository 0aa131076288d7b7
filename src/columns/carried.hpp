#pragma once

// The errors that travel with a table from one job to the next.

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// Give a problem's columns the errors that travel with them, and put the shared inputs first.
/// `pairs` are the job's correlations, those of 0 too. Two columns that came from one are tied
/// together; with `traces_all`, each is traced back even where it stands alone.
Problem with_carried_errors(const Problem& problem, Source& table,
                            const std::vector<Statement>& pairs, bool traces_all,
                            std::vector<Note>& notes);

}  // namespace errprop
