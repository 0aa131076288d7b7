#pragma once

// The constants of nature, from CODATA 2022.

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "language/definition.hpp"

namespace errprop {

inline bool is_constant_of_nature(std::string_view name) {
  return name.starts_with(constant_prefix);
}

/// The input that a name such as `const.m_e` stands for; null for any other.
Defined find_constant(std::string_view name);

struct ConstantName {
  std::string name;  ///< as a formula has it
  std::string_view title;
};

/// The constant that a symbol such as `c` or `mu0` usually stands for.
std::optional<ConstantName> usual_constant(std::string_view symbol);

}  // namespace errprop
