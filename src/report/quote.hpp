#pragma once

// The figures to quote, as every format for people words them.

#include <string>
#include <string_view>

#include "errprop/format.hpp"
#include "report/rounding.hpp"

namespace errprop {

/// The rounding that suits a result: by its u, or by the smaller of its two sides.
Rounding rounding_of(const Best& best, int digits);

/// The u by which an interval is rounded: the result's, unless a rare branch makes that far wider.
double scale_of_interval(const Best& best);

/// "5.00 ± 0.56", "(1.20 ± 0.10)e-7 m" or "4.1 +13.8 −3.7".
std::string quoted(const Best& best, std::string_view unit, const Style& style);
std::string quoted(double value, double u, std::string_view unit, const Style& style,
                   Origin origin = {});
std::string quoted(Interval interval, const Rounding& rounding);

/// "= 0.0432 ± 0.0001" or "< 1.8e-7 (95% limit…)".
std::string quoted(const Probability& probability, const Style& style);

/// "(46% of draws have no real value)" where that must stand beside the result; else empty.
std::string caveat(const Result& result, double coverage);

struct Share {
  std::string name;
  double share;
};

/// What the variance of a result is due to, largest first: by total Sobol' indices where Monte
/// Carlo is quoted, and else by the terms of the quoted method. Empty where that isn't known.
std::vector<Share> shares_of(const Report& report, const Result& result);

/// The inputs of an index, as in "a" or "a & b".
std::string name_of(const Report& report, const SobolIndex& index);

/// An input's value, and the origin that it is measured from if a double is too short for it.
std::pair<double, Origin> value_of(const InputSummary& input);

std::string_view method_name(Method method);
/// "95%", "68.27%"
std::string coverage_name(double coverage);
/// The codes of the warnings, separated by spaces.
std::string codes_of(const std::vector<Warning>& warnings);

/// For the formats that have one kind of row: the results and the probabilities, or where there are
/// none, the fitted parameters.
std::vector<Result> all_figures(const Report& report);

}  // namespace errprop
