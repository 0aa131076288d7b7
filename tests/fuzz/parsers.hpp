#pragma once

#include <string>

namespace errprop::test {

/// Give any bytes to the parsers. Only a crash, a hang or an exception other than `Error` is a
/// fault. The first byte chooses: `u` a unit; `t` a table, `l` one without draws and `f` a fit,
/// each after a line with its job; `b` batch lines, and `w` those with their working; and any
/// other, batch lines that are read but not answered.
void exercise(const std::string& bytes);

}  // namespace errprop::test
