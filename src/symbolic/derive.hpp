#pragma once

#include <optional>

#include "symbolic/algebra.hpp"

namespace errprop {

/// The partial derivative in a symbol, with all other symbols held fixed. Nullopt where the
/// language has no formula for it, as for tgamma.
std::optional<Expr> derivative(const Expr& e, std::string_view name);

}  // namespace errprop
