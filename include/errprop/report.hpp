#pragma once

// The result record: everything that is known about a job, and nothing about how it is printed.
// A figure that is undefined is NaN.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "errprop/options.hpp"
#include "errprop/working.hpp"

namespace errprop {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

using Matrix = std::vector<std::vector<double>>;

struct Interval {
  double low = undefined;
  double high = undefined;
};

/// A number of about 32 digits, as the sum of two.
struct Origin {
  double high = 0;
  double low = 0;
};

enum class WarningCode {
  outside_domain,
  not_smooth,
  zero_slope,
  nonlinear,
  not_normal,
  no_moments,
  precision_limit,
  unsettled,
  unused_input,
  correlation,
  multimodal,
  poor_fit,
  poor_covariance,
  rare_branch,
  inconsistent,
  biased,
};

/// The stable name of a warning, or of a method, as scripts see it.
std::string_view code(WarningCode warning);
std::string_view code(Method method);

struct Warning {
  WarningCode code;
  std::string message;

  bool operator==(const Warning&) const = default;
};

struct Readings {
  std::size_t n;
  double s;           ///< sample standard deviation
  double s_unbiased;  ///< s / c4(n)
  double s_error;     ///< standard error of `s_unbiased`
};

/// An input as it was read, in the unit in which it was typed.
struct InputSummary {
  std::string name;
  std::string unit;
  double value = 0;
  double u = 0;
  double dof = infinity;
  std::string distribution;
  std::string reading;  ///< how it was understood; empty for a plain value±u
  std::optional<Readings> readings;
  /// Mean and sd of the distribution, where a bound or a prior moves them from `value` and `u`.
  double posterior_mean = undefined;
  double posterior_sd = undefined;
  double radians = 0;       ///< for an angle in degrees, the size of its unit; else 0
  double remainder = 0;     ///< what `value` lacks, where that has more digits than a double
  std::string description;  ///< the comment on its line of a file
  std::string typed_value;  ///< empty unless that was one plain number
};

/// Of two inputs, by their names.
struct InputCorrelation {
  std::string a;
  std::string b;
  double r;
};

struct Linear {
  double value;
  double u;
  double dof;
  double k;
  Interval interval;
  double worst_case;  ///< Σ|sensitivity|·a, with a the ± of each component as it was typed
};

struct SecondOrder {
  double value;
  double u;
  Interval interval;
  double u_gum = undefined;
};

/// A probability density, in bins of equal width.
struct Density {
  Interval range;
  std::vector<double> heights;
};

struct MonteCarlo {
  double value = undefined;
  double u = undefined;
  double median = undefined;
  double minus = undefined;  ///< from the median down to the 15.87% point
  double plus = undefined;   ///< from the median up to the 84.13% point
  Interval interval;
  Interval shortest;
  std::uint64_t samples = 0;
  double invalid_fraction = 0;  ///< of the draws that met the conditions
  struct StandardErrors {
    double value = undefined;
    double u = undefined;
    Interval interval;
  } error;
  Density density;
};

/// The result to quote.
struct Best {
  Method method = Method::linear;
  double value = undefined;
  double u = undefined;
  double minus = undefined;
  double plus = undefined;
  Interval interval;
  bool two_sided = false;  ///< quoted as median +plus −minus
  Origin origin;           ///< 0, except in `Result::centred`
  double dof =
      infinity;  ///< of the one t factor in its interval, which u and the sides are without
  bool is_multimodal = false;  ///< its median falls in a gap, so only its interval is quoted
};

/// One input, or one component of an input.
struct BudgetRow {
  std::string name;
  std::size_t input;  ///< index into `Report::inputs`
  std::string distribution;
  double u;
  double dof;
  double sensitivity;
  double contribution;            ///< |sensitivity| u
  double share;                   ///< of the linear variance
  double second_order_share = 0;  ///< its second-order terms, of the second-order variance
  double stated = u;  ///< the number after its ±, or the s of its readings, in the input's unit
  std::string typed;  ///< that as it was typed, if it was
};

/// The share of a result's variance that is due to one input, or to some that are tied together.
struct SobolIndex {
  std::vector<std::size_t> inputs;  ///< indices into `Report::inputs`
  double first;                     ///< by itself
  double total;                     ///< with all that it does together with others
  double error;                     ///< the larger standard error of the two
};

/// The check of the linear interval against Monte Carlo in JCGM 101 clause 8.
struct Validation {
  double delta;
  double d_low;
  double d_high;
  bool validated;
  int digits = 0;  ///< the most significant digits of u at which it passes
};

/// The part of a result's linear u that has one label, such as syst.
struct LabelledPart {
  std::string label;
  double u;
};

/// Of a result that is `left` − `right`.
struct Comparison {
  std::string left;
  std::string right;
  double p_value = undefined;  ///< of so large a difference either way, by the quoted method
};

/// The largest u of an input with which a result meets its target, in the input's unit. It is NaN
/// where none does, and infinite where any does.
struct Allowance {
  std::string input;
  double u;
  double least = 0;  ///< which a correlation may ask for, where this error offsets another
};

/// How well the terms of a mean agree, by their own uncertainties; NaN where they have none.
struct Average {
  std::size_t n = 0;
  double chi2 = undefined;  ///< about their weighted mean
  double dof = 0;
  double p_value = undefined;
  double birge = undefined;  ///< √(χ²/dof)
  double tau = undefined;    ///< of a consensus: the sd between the terms, in coherent SI
};

/// A value is (its number in this unit + offset) · factor.
struct OtherUnit {
  std::string name;
  double factor;
  double offset = 0;
};

struct Result {
  std::string name;  ///< the formula itself where it has no name
  std::string formula;
  std::string unit;
  Best best;
  std::optional<Linear> linear;
  std::optional<SecondOrder> second_order;
  std::optional<MonteCarlo> monte_carlo;
  bool linear_holds = false;  ///< known only where Monte Carlo ran
  bool moments_hold = false;  ///< the linear value and u do, whether or not its interval does
  /// Monte Carlo gives each input its own t, and so differs from what is quoted; see `Best::dof`.
  bool conventions_differ = false;
  std::vector<BudgetRow> budget;
  double correlation_share = 0;   ///< of the linear variance; may be negative
  double second_order_share = 0;  ///< of the second-order variance
  std::vector<SobolIndex> sobol;  ///< see `Options::shares`; empty where there is no variance
  std::optional<Validation> jcgm101;
  std::optional<Average> average;       ///< where it rests on one mean
  std::optional<OtherUnit> typed_unit;  ///< what the inputs' own units make, where it has no `to`
  std::vector<Warning> warnings;
  /// Where linear holds and some error has a label. "other" stands for those that have none.
  std::vector<LabelledPart> components;
  std::optional<Comparison> comparison;
  double target = undefined;  ///< the u that `Options::target` asks for
  std::vector<Allowance> allowances;
  std::shared_ptr<const Working> working;  ///< with `Options::steps`; with a budget, its model
  /// Where a double has too few digits for its values and intervals: the same result, with those
  /// measured from its `best.origin`.
  std::shared_ptr<const Result> centred;

  [[nodiscard]] const Result& in_full() const { return centred ? *centred : *this; }
};

/// The expanded uncertainty of the quoted method.
struct Expanded {
  double U;  ///< half the width of its interval; or for a symmetric result and a fixed k, k·u
  double k;
  bool is_symmetric = true;  ///< else only the interval says it
};
Expanded expanded_of(const Result& result, std::optional<double> fixed_k);

struct Probability {
  std::string name;
  std::string condition;
  double value;
  double error;
  /// The 95% limit, where no draw (or every draw) met the condition.
  double limit = undefined;
  std::uint64_t samples = 0;
  std::vector<Warning> warnings;
};

/// A probability as a result whose u is its standard error.
Result as_result(const Probability& probability);

struct Fit {
  struct Parameter {
    std::string name;
    std::string unit;
    double value;
    double u;
    Interval interval;
    double dof = infinity;
  };
  /// What a plot shows, where `Options::density` asks for it.
  struct Picture {
    struct Point {
      double x;
      double y;
      double u;
      double residual = 0;
    };
    std::string x_label;
    std::string y_label;
    std::vector<Point> data;   ///< thinned, if there are very many
    std::vector<Point> curve;  ///< empty unless the model has one column as its variable
    bool has_log_x = false;
    bool has_log_y = false;
  };

  std::string model;
  std::string column;
  std::vector<Parameter> parameters;
  Matrix correlation;
  std::size_t points = 0;
  bool is_of_counts = false;       ///< so that `chi2` is the deviance
  bool has_scaled_errors = false;  ///< so that `sigma` is their factor
  double chi2 = undefined;         ///< with `p_value`, only where errors are given
  double dof = 0;
  double p_value = undefined;
  double sigma = undefined;  ///< with `sigma_ml`, only where the scatter is estimated
  double sigma_ml = undefined;
  double log_likelihood = undefined;
  double bic = undefined;
  double log_evidence = undefined;
  double probability = undefined;  ///< among the models of its column
  std::string odds_from;           ///< "laplace" or "bic", where models are compared
  bool chosen = true;              ///< the job's formulas use its parameters
  Picture picture;
  std::vector<Warning> warnings;
};

struct Report {
  std::uint64_t seed = 0;
  double coverage = 0;
  std::size_t line = 0;  ///< in a batch file; else 0
  std::vector<InputSummary> inputs;
  std::vector<Result> results;
  Matrix linear_correlation;  ///< between the results, where there are several
  Matrix sampled_correlation;
  std::vector<Probability> probabilities;
  std::vector<Fit> fits;
  std::vector<std::string> conditions;
  double kept_fraction = 1;               ///< the share of draws that met the conditions
  bool has_natural_log = false;           ///< a formula has log, which many read as decimal
  std::vector<std::string> bare_angles;   ///< inputs that have no unit, and were taken in radians
  std::optional<double> coverage_factor;  ///< where that was fixed
  std::vector<InputCorrelation> input_correlations;  ///< with `Options::steps`
  bool has_values = true;                            ///< else each result has only its working
};

}  // namespace errprop
