#pragma once

#include <string>

namespace errprop::test {

/// Give any bytes to the parsers, and answer what they accept. Only a crash, a hang or an exception
/// other than `Error` is a fault. The first byte chooses: `u` a unit, `t` a table, `f` a fit (each
/// of those two after a line with its job), and any other, batch lines.
void exercise(const std::string& bytes);

}  // namespace errprop::test
