#pragma once

// Tail probabilities and critical values. The only user of Boost.Math, which is slow to compile.

namespace errprop {

double normal_density(double z);
/// The probability above z.
double normal_tail(double z);
/// Likewise for Student's t, at the truncated dof.
double student_tail(double t, double dof);

double chi_squared_tail(double chi2, double dof);

/// For the ratio of a variance with `dof` to one with `other_dof`.
double fisher_tail(double ratio, double dof, double other_dof);

/// The k for which ±k·u covers this probability: Student's t at the truncated dof (GUM G.6.4).
double coverage_factor(double coverage, double dof);

}  // namespace errprop
