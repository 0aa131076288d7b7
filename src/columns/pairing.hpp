#pragma once

// From a job's names to a table's columns.

#include "columns/source.hpp"
#include "language/statement.hpp"

namespace errprop {

/// The names by which the statements may mean a column.
std::vector<std::string> column_names(const std::vector<Statement>& statements);

/// The column that `name` means, in any letter case unless one of `rivals` has it exactly.
std::optional<std::size_t> find_column(const Source& table, std::string_view name,
                                       const std::vector<std::string>& rivals);

/// Those that the statements use, by a name or with @.
std::vector<std::size_t> named_columns(const Source& table,
                                       const std::vector<Statement>& statements);

/// An input that takes its value from a column.
Statement bare_column_input(const Source& table, const std::string& name, std::size_t column);
/// With its error columns too. Throws where another column, which isn't `used`, might be one.
Statement column_input(const Source& table, const std::string& name, std::size_t column,
                       const std::vector<std::size_t>& used);

/// Of an input that `bind_columns` has seen.
bool is_uncertain(const Statement& input, const Source& table);

/// The correlations that the table gives for such inputs, and the statements don't.
std::vector<Statement> column_correlations(const std::vector<Statement>& statements,
                                           const Source& table,
                                           const std::vector<std::size_t>& used);

/// Give each @ in the statement its column's slot and unit. Returns a phrase on how it is read,
/// which ends in `if_bare` where it has no uncertainty.
std::string bind_columns(Statement& statement, Source& table,
                         std::string_view if_bare = "taken as exact");

/// Refuse `2m` in a formula where the table has a column m. Where names are `open`, as in a fit,
/// any one letter in a model could be a name.
void refuse_units_like_columns(const std::vector<Statement>& statements, const Source& table,
                               bool are_open = false);

[[noreturn]] void refuse_missing_column(const Source& table, std::string_view name);

}  // namespace errprop
