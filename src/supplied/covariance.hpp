#pragma once

#include "errprop/options.hpp"
#include "errprop/table.hpp"
#include "language/statement.hpp"
#include "model/covariance.hpp"

namespace errprop {

/// Throws unless it is square, symmetric and possible.
Covariance read_covariance(const TableFile& file, const Options& options);

/// Give the inputs that it names their uncertainties and correlations.
void add_covariance(std::vector<Statement>& statements, const Covariance& covariance);

}  // namespace errprop
