#pragma once

#include <string>

namespace errprop::test {

/// Give any bytes to the parsers. Only a crash, a hang or an exception other than `Error` is a
/// fault. The first byte chooses what the rest is:
///
///     u      a unit
///     b, w   batch lines, without or with their working
///     t, l   a line with a job, and then its table: by default, or linear with the budget
///     s, g   likewise for sums, and for those by the column g
///     f, h   a fit, and fits by the column g
///     k      a calibration, which is then applied to its own rows
///     r, d   readings, and draws
///     c, j   a covariance matrix, and saved JSON
///
/// After any other come batch lines that are read but not answered.
void exercise(const std::string& bytes);

}  // namespace errprop::test
