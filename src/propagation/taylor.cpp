#include "propagation/taylor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "derivative/richardson.hpp"
#include "distribution/tails.hpp"

namespace errprop {
namespace {

/// A second-order variance below this share of its largest term is the rounding of the others.
constexpr double cancelled_variance = 1e-15;

/// For the third derivatives: a bound on the relative error of tr(HΣ), the error that is enough
/// beside u², and the most that is let pass.
constexpr double trace_error = 1e-10;
constexpr double negligible_error = 1e-8;
constexpr double tolerable_error = 1e-3;

double total(const std::vector<double>& terms) { return std::reduce(terms.begin(), terms.end()); }

/// Welch–Satterthwaite (GUM G.4), with each cluster of correlated inputs as one term.
double effective_dof(Taylor& taylor, const Joint& joint) {
  const std::vector<double>& slopes = taylor.relative_slopes;
  const std::vector<double> correlated = joint.correlated(slopes);
  double sum = 0;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const double share = slopes[i] * slopes[i];
    if (!joint.is_correlated[i]) sum += share * share / joint.inputs[i].summary.dof;
  }
  for (const Cluster& cluster : joint.clusters) {
    double share = 0;
    double least = infinity;
    double most = 0;
    for (const std::size_t i : cluster.inputs) {
      if (slopes[i] == 0) continue;
      share += slopes[i] * correlated[i];
      least = std::min(least, joint.inputs[i].summary.dof);
      most = std::max(most, joint.inputs[i].summary.dof);
    }
    sum += share * share / least;
    if (least >= most) continue;
    std::ranges::copy_if(cluster.inputs, std::back_inserter(taylor.unequal_dof),
                         [&](std::size_t i) { return slopes[i] != 0; });
  }
  return 1 / sum;
}

/// u² = gᵀΣg
Linear linear_method(Taylor& taylor, const Joint& joint, const Options& options) {
  taylor.tangent.combine(joint);
  const double u = taylor.tangent.u[0];
  double worst_case = 0;
  for (std::size_t i = 0; i < joint.inputs.size(); ++i) {
    const double slope = taylor.tangent.slopes[i];
    if (slope == 0) continue;
    taylor.relative_slopes[i] = u > 0 ? slope / u : 0;
    for (const Component& component : joint.inputs[i].components)
      worst_case += std::abs(slope) * (component.tolerance / joint.sigmas[i]);
  }
  const double dof = effective_dof(taylor, joint);
  const double k =
      options.coverage_factor ? *options.coverage_factor : coverage_factor(options.coverage, dof);
  return {taylor.value, u, dof, k, {taylor.value - k * u, taylor.value + k * u}, worst_case};
}

/// The mean and variance of the quadratic Taylor polynomial.
SecondOrder second_order_method(Taylor& taylor, const Linear& linear, const Curvature& curvature,
                                const Joint& joint) {
  const double scale = curvature.scale;
  std::vector<double>& terms = taylor.second_order_shares;
  double largest = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double g = taylor.tangent.slopes[i] / scale;
    const double h = curvature.diagonal[i];
    terms[i] = curvature.twice[i] / 2;
    largest = std::max(largest, std::abs(terms[i]));
    if (h == 0) continue;
    for (const Component& component : joint.inputs[i].components) {
      const double part = component.u / joint.sigmas[i];
      terms[i] += h * part * part * part *
                  (g * component.skewness + h * part * component.excess_kurtosis / 4);
    }
  }
  if (largest == 0) return {linear.value, linear.u, linear.interval};
  double added = total(terms);
  if (std::abs(added) < cancelled_variance * largest) added = 0;
  const double u = added >= 0
                       ? std::hypot(linear.u, std::sqrt(added) * scale)
                       : std::sqrt(std::max(0.0, std::pow(linear.u / scale, 2) + added)) * scale;
  for (double& term : terms) term = u > 0 ? term * (scale / u) * (scale / u) : 0;
  const double value = linear.value + total(curvature.once) / 2 * scale;
  return {value, u, {value - linear.k * u, value + linear.k * u}};
}

}  // namespace

Expander::Expander(const Model& model, const Joint& joint, const Options& options)
    : model_(model),
      joint_(joint),
      options_(options),
      differentiator_(model.graph, model.result_nodes(), joint.values, joint.sigmas,
                      correlations()),
      resolutions_(resolutions(model.program, joint)) {}

Correlations Expander::correlations() const {
  if (joint_.clusters.empty()) return {};
  return {&joint_.is_correlated,
          [this](std::vector<double> v) { return joint_.correlated(std::move(v)); }};
}

Taylor Expander::expand(std::size_t result, bool to_second_order) {
  const NodeId node = model_.results[result].node;
  const std::size_t count = joint_.inputs.size();
  // In an extended job, a formula differenced whole has the digits that its parts cancel.
  const auto [at_centre, typical, spread, value] = resolutions_[result];
  const bool gains = model_.graph.is_extended && spread > noise_roundings * typical;
  Derivatives found =
      differentiator_.of(node, to_second_order, gains ? derivative_tolerance * spread : infinity);
  const double error = total(found.errors) + found.curvature_error;
  if (!found.has_slopes) found.slopes = found.errors = std::vector<double>(count);
  Taylor taylor{.value = found.value,
                .resolution = resolutions_[result],
                .derivative_error = found.has_slopes ? error : 0,
                .stays_put = found.stays_put,
                .is_saturated = found.is_saturated,
                .tangent = Tangent::of(found.value, found.slopes, found.errors),
                .curvature = std::move(found.curvature),
                .relative_slopes = std::vector<double>(count),
                .rough_inputs = std::move(found.rough_inputs)};
  const Linear linear = linear_method(taylor, joint_, options_);
  if (!found.has_slopes || !std::isfinite(linear.u)) return taylor;
  taylor.linear = linear;
  taylor.is_smooth = taylor.rough_inputs.empty();
  if (!taylor.curvature) return taylor;
  taylor.second_order_shares.resize(count);
  SecondOrder second = second_order_method(taylor, linear, *taylor.curvature, joint_);
  if (options_.gum_terms) second.u_gum = with_third_derivatives(taylor, second.u, node);
  taylor.is_smooth = std::isfinite(second.value + second.u);
  if (taylor.is_smooth) taylor.second_order = second;
  return taylor;
}

/// The note to GUM 5.1.2 adds Σ gᵢ fᵢⱼⱼ σᵢ² σⱼ², which is the slope of tr(HΣ) along Σg.
double Expander::with_third_derivatives(const Taylor& taylor, double u_second, NodeId node) const {
  const double u = taylor.tangent.u[0];
  if (u == 0) return u_second;
  const std::vector<double> direction = joint_.correlated(taylor.relative_slopes);
  const auto trace_at = [&](double step) {
    simd::Array x = joint_.values;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += step * direction[i] * joint_.sigmas[i];
    const auto curvature =
        PointDifferentiator(model_.graph, {&node, 1}, x, joint_.sigmas, correlations())
            .of(node)
            .curvature;
    if (!curvature) return Quotient{undefined, 0};
    Quotient trace{total(curvature->once) * curvature->scale / u, 0};
    for (const double term : curvature->once)
      trace.rounding += trace_error * std::abs(term) * curvature->scale / u;
    return trace;
  };
  const auto quotient = [&](int level) {
    const double step = std::ldexp(1.0, level);
    const Quotient above = trace_at(step);
    const Quotient below = trace_at(-step);
    return Quotient{(above.value - below.value) / (2 * step),
                    (above.rounding + below.rounding) / (2 * step)};
  };
  const Estimate slope = extrapolate({.quotient = quotient,
                                      .start = -6,
                                      .lowest = -40,
                                      .natural = 0,
                                      .negligible = negligible_error});
  if (slope.status != Estimate::Status::converged && !(slope.error < tolerable_error))
    return undefined;
  return std::sqrt(u_second / u * (u_second / u) + slope.value) * u;
}

double coverage_of(const Options& options) {
  return options.coverage_factor ? 1 - 2 * normal_tail(*options.coverage_factor) : options.coverage;
}

}  // namespace errprop
