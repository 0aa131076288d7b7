#pragma once

// From a job's names to a table's columns.

#include "language/statement.hpp"
#include "table/table.hpp"

namespace errprop {

/// The names by which the statements may mean a column.
std::vector<std::string> column_names(const std::vector<Statement>& statements);

/// The column that `name` means, in any letter case unless one of `rivals` has it exactly.
std::optional<std::size_t> find_column(const Table& table, std::string_view name,
                                       const std::vector<std::string>& rivals);

/// An input that takes its value from a column; with its error columns too, if `with_errors`.
Statement column_input(const Table& table, const std::string& name, std::size_t column,
                       bool with_errors);

/// Give each @ in the statement its column's slot and unit. Returns a phrase on how it is read,
/// which ends in `if_bare` where it has no uncertainty.
std::string bind_columns(Statement& statement, Table& table,
                         std::string_view if_bare = "taken as exact");

[[noreturn]] void refuse_missing_column(const Table& table, std::string_view name);

}  // namespace errprop
