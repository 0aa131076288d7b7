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

/// A result as it is handed in: expanded, rounded up and in components, as far as that applies.
struct Quotation {
  Best best;
  std::vector<LabelledPart> components;
  std::string coverage;  ///< "(k = 2)" or "(95%, k = 2.10)", where it is expanded
  Style style;
};
Quotation quotation_of(const Report& report, const Result& result, const Style& style);
std::string quoted(const Quotation& quotation, std::string_view unit);
/// The rounding that suits all its components.
Rounding rounding_of(const Quotation& quotation);

/// What goes with an expanded uncertainty, without parentheses.
std::string coverage_note(const Report& report, const Expanded& expanded);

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

/// "g − 9.81 = −0.060 ± 0.030: 2.0σ, p = 0.046, Eₙ = −1.00. They differ at the 95% level."
std::string comparison_sentence(const Report& report, const Result& result, const Style& style);

/// With what is quoted in its `typed_unit`, where it has one that serves.
Result in_typed_unit(Result result);

/// A fitted parameter as a result.
Result as_result(const Fit::Parameter& parameter);

/// For the formats that have one kind of row: the results and the probabilities, or where there are
/// none, the fitted parameters.
std::vector<Result> all_figures(const Report& report);

}  // namespace errprop
