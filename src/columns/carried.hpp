#pragma once

// Reading the columns that rows/parts.hpp writes.

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// A column that holds the contribution of one source to another column.
struct Contribution {
  std::string source;
  std::size_t column;
  std::optional<std::size_t> dof;
};

/// Those named as the column is, with `infix` and a source after that: "_shared_" or "_from_".
std::vector<Contribution> contributions_to(const Source& table, std::size_t column,
                                           std::string_view infix);

/// Give a problem's columns the errors that travel with them, and put the shared inputs first.
/// `pairs` are the job's correlations, those of 0 too. Two columns that came from one are tied
/// together; with `traces_all`, each is traced back even where it stands alone.
Problem with_carried_errors(const Problem& problem, Source& table,
                            const std::vector<Statement>& pairs, bool traces_all,
                            std::vector<Note>& notes);

}  // namespace errprop
