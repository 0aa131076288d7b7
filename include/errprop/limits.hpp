#pragma once

// Every stated limit. The man page lists them under LIMITS.

#include <cstddef>
#include <cstdint>

namespace errprop::limits {

/// Tokens in one formula. muparser reads under 20,000 bytes, and a token takes up to two.
inline constexpr std::size_t formula_tokens = 9000;
/// Parentheses in a formula or a unit.
inline constexpr std::size_t nesting = 200;
/// Formulas that build on one another, each on the last.
inline constexpr std::size_t definition_depth = 1000;
/// Roots and integrals within one another. Each level multiplies the time by ten or more.
inline constexpr std::size_t nested_routines = 3;
/// Splits of the range of one root or integral: enough for about a thousand oscillations.
inline constexpr std::size_t panels = 4000;
/// Terms that the functions of one job expand to, wherever they are called.
inline constexpr std::size_t called_terms = 200'000;
/// Uncertain inputs and their components in one job.
inline constexpr std::size_t inputs = 1000;
inline constexpr std::size_t results = 1000;
/// Columns of simultaneous readings, whose correlations grow as the square.
inline constexpr std::size_t reading_columns = 300;
/// Rows of a covariance matrix, whose factor takes time as their cube.
inline constexpr std::size_t covariance_rows = 2500;
/// Sums and means over rows in one job, whose covariances grow as the square.
inline constexpr std::size_t reductions = 100;
inline constexpr std::size_t fit_parameters = 100;
/// Uncertain inputs and named formulas in the working of one result.
inline constexpr std::size_t working_names = 100;
/// Operations in one derivative of that: about half a page.
inline constexpr std::size_t working_operations = 300;
/// Pairs of a result and an input with a target, each of which may take a search by Monte Carlo.
inline constexpr std::size_t allowances = 1000;
/// Results or fits in one picture.
inline constexpr std::size_t plot_panels = 12;
/// A statement, a batch line or a table row.
inline constexpr std::size_t line_bytes = std::size_t{1} << 20;
inline constexpr std::uint64_t draws = 10'000'000'000;
inline constexpr std::uint64_t draws_per_row = std::uint64_t{1} << 24;
inline constexpr unsigned threads = 1024;
inline constexpr int digits = 15;

}  // namespace errprop::limits
