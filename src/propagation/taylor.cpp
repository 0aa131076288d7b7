#include "propagation/taylor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "distribution/tails.hpp"

namespace errprop {
namespace {

/// A derivative that never settled is still good enough below this share of the formula's change.
constexpr double tolerable_error = 1e-3;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Calls `visit(i, j, estimate)` for the upper triangle of the Hessian.
template <typename AnyPartials, typename Visit>
void for_each_second(AnyPartials& partials, Visit visit) {
  for (std::size_t i = 0; i < partials.axes.size(); ++i) visit(i, i, partials.axes[i].second);
  for (auto& [i, j, estimate] : partials.mixed) visit(i, j, estimate);
}

struct Usable {
  bool first = true;
  bool second = true;
};

Usable vet(Taylor& taylor) {
  Partials& partials = taylor.partials;
  double change = 0;
  const auto note = [&](double size) {
    change = std::isfinite(size) ? std::max(change, std::abs(size)) : change;
  };
  for (const Partials::Axis& axis : partials.axes) {
    note(axis.first.status == Estimate::Status::converged ? axis.first.value : 0);
    note(std::min(std::abs(axis.below), std::abs(axis.above)));
  }
  std::vector<bool> rough(partials.axes.size());
  const auto is_usable = [&](Estimate& estimate) {
    if (estimate.status == Estimate::Status::converged) return true;
    if (std::abs(estimate.value) <= estimate.error) estimate.value = 0;
    return estimate.error <= tolerable_error * change;
  };
  Usable usable;
  for (std::size_t i = 0; i < rough.size(); ++i) {
    rough[i] = !is_usable(partials.axes[i].first);
    if (rough[i]) usable = {false, false};
  }
  for_each_second(partials, [&](std::size_t i, std::size_t j, Estimate& estimate) {
    if (is_usable(estimate)) return;
    usable.second = false;
    if (!rough[i] && !rough[j]) rough[i] = rough[j] = true;
  });
  for (std::size_t i = 0; i < rough.size(); ++i) {
    if (rough[i]) taylor.rough_inputs.push_back(i);
  }
  return usable;
}

/// Welch–Satterthwaite (GUM G.4), with each cluster of correlated inputs as one term.
double effective_dof(Taylor& taylor, const Joint& joint) {
  const std::vector<double>& slopes = taylor.slopes;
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
  double worst_case = 0;
  double largest = 0;
  for (std::size_t i = 0; i < joint.inputs.size(); ++i) {
    const double slope = taylor.slopes[i] = taylor.partials.axes[i].first.value;
    if (slope == 0) continue;
    largest = std::max(largest, std::abs(slope));
    for (const Component& component : joint.inputs[i].components)
      worst_case += std::abs(slope) * (component.u / joint.sigmas[i]);
  }
  const double scale =
      largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;  // keeps squares in range
  for (double& slope : taylor.slopes) slope /= scale;
  double variance = 0;
  for (std::size_t i = 0; i < joint.inputs.size(); ++i)
    variance += joint.is_correlated[i] ? 0 : taylor.slopes[i] * taylor.slopes[i];
  for (const Cluster& cluster : joint.clusters) {
    const std::size_t n = cluster.inputs.size();
    for (std::size_t j = 0; j < n; ++j) {
      double along = 0;
      for (std::size_t i = j; i < n; ++i)
        along += cluster.factor[i * n + j] * taylor.slopes[cluster.inputs[i]];
      variance += along * along;
    }
  }
  // Full correlation can cancel all but the error of the slopes.
  if (variance <= 1e-24 * dot(taylor.slopes, taylor.slopes)) variance = 0;
  for (double& slope : taylor.slopes) slope = variance > 0 ? slope / std::sqrt(variance) : 0;

  const double value = taylor.partials.value;
  const double u = std::sqrt(variance) * scale;
  const double dof = effective_dof(taylor, joint);
  const double k =
      options.coverage_factor ? *options.coverage_factor : coverage_factor(options.coverage, dof);
  return {value, u, dof, k, {value - k * u, value + k * u}, worst_case};
}

/// The diagonals of HΣ and of HΣHΣ, in units of `scale`.
struct Curvature {
  std::vector<double> once;
  std::vector<double> twice;
};

Curvature curvature_of(const Partials& partials, const Joint& joint, double scale) {
  const std::size_t n = partials.axes.size();
  Curvature result{std::vector<double>(n), std::vector<double>(n)};
  if (joint.clusters.empty()) {
    for_each_second(partials, [&](std::size_t i, std::size_t j, const Estimate& estimate) {
      const double h = estimate.value / scale;
      result.twice[i] += h * h;
      if (i == j) result.once[i] = h;
      if (i != j) result.twice[j] += h * h;
    });
    return result;
  }
  std::vector<std::vector<double>> product(n, std::vector<double>(n));
  for_each_second(partials, [&](std::size_t i, std::size_t j, const Estimate& estimate) {
    product[i][j] = product[j][i] = estimate.value / scale;
  });
  for (auto& row : product) row = joint.correlated(std::move(row));
  for (std::size_t i = 0; i < n; ++i) {
    result.once[i] = product[i][i];
    for (std::size_t j = 0; j < n; ++j) result.twice[i] += product[i][j] * product[j][i];
  }
  return result;
}

double total(const std::vector<double>& terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

/// The mean and variance of the quadratic Taylor polynomial.
SecondOrder second_order_method(Taylor& taylor, const Linear& linear, const Joint& joint) {
  const Partials& partials = taylor.partials;
  double scale = linear.u;
  for_each_second(partials, [&](std::size_t, std::size_t, const Estimate& h) {
    scale = std::max(scale, std::abs(h.value));
  });
  if (scale == 0) return {linear.value, 0, linear.interval};

  const Curvature curvature = curvature_of(partials, joint, scale);
  std::vector<double>& terms = taylor.second_order_shares;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double g = partials.axes[i].first.value / scale;
    const double h = partials.axes[i].second.value / scale;
    terms[i] = curvature.twice[i] / 2;
    for (const Component& component : joint.inputs[i].components) {
      const double part = h == 0 ? 0 : component.u / joint.sigmas[i];
      terms[i] += h * part * part * part *
                  (g * component.skewness + h * part * component.excess_kurtosis / 4);
    }
  }
  double variance = linear.u / scale * (linear.u / scale) + total(terms);
  if (variance < 1e-15) variance = 0;
  for (double& term : terms) term = variance > 0 ? term / variance : 0;
  const double value = linear.value + total(curvature.once) / 2 * scale;
  const double u = std::sqrt(variance) * scale;
  return {value, u, {value - linear.k * u, value + linear.k * u}};
}

/// The note to GUM 5.1.2 adds Σ gᵢ fᵢⱼⱼ σᵢ² σⱼ², which is the slope of tr(HΣ) along Σg.
double with_third_derivatives(const Taylor& taylor, double u, double u_second,
                              const Model::Output& output, const Joint& joint) {
  if (u == 0) return u_second;
  const std::vector<double> direction = joint.correlated(taylor.slopes);
  Pairs pairs;
  for (const Cluster& cluster : joint.clusters) {
    const auto inside = [&](std::size_t i) {
      return std::ranges::binary_search(cluster.inputs, i);
    };

    std::ranges::copy_if(output.pairs, std::back_inserter(pairs), [&](const auto& pair) {
      return inside(pair.first) && inside(pair.second);
    });
  }
  const auto trace_at = [&](double step) {
    std::vector<double> x = joint.values;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += step * direction[i] * joint.sigmas[i];
    const Partials partials = differentiate(output.program, x, joint.sigmas, pairs);
    Quotient trace{partials.axes.empty() ? undefined : total(curvature_of(partials, joint, u).once),
                   0};
    for_each_second(partials, [&](std::size_t, std::size_t, const Estimate& h) {
      trace.rounding += 2 * h.error / u;
    });
    return trace;
  };
  const auto quotient = [&](int level) {
    const double step = std::ldexp(1.0, level);
    const Quotient above = trace_at(step);
    const Quotient below = trace_at(-step);
    return Quotient{(above.value - below.value) / (2 * step),
                    (above.rounding + below.rounding) / (2 * step)};
  };
  const Estimate slope = extrapolate({quotient, -6, -40, 0, 1e-8});
  if (slope.status != Estimate::Status::converged && !(slope.error < tolerable_error))
    return undefined;
  return std::sqrt(u_second / u * (u_second / u) + slope.value) * u;
}

}  // namespace

Taylor expand(const Model::Output& output, const Joint& joint, const Options& options) {
  Taylor taylor{differentiate(output.program, joint.values, joint.sigmas, output.pairs)};
  taylor.slopes.resize(joint.inputs.size());
  taylor.second_order_shares.resize(joint.inputs.size());
  if (!std::isfinite(taylor.partials.value)) return taylor;
  const Usable usable = vet(taylor);
  if (!usable.first) return taylor;
  const Linear linear = linear_method(taylor, joint, options);
  if (!std::isfinite(linear.u)) return taylor;
  taylor.linear = linear;
  if (!usable.second) return taylor;
  SecondOrder second = second_order_method(taylor, linear, joint);
  if (options.gum_terms)
    second.u_gum = with_third_derivatives(taylor, linear.u, second.u, output, joint);
  if (std::isfinite(second.value + second.u)) taylor.second_order = second;
  return taylor;
}

double coverage_of(const Options& options) {
  return options.coverage_factor ? 1 - 2 * normal_tail(*options.coverage_factor) : options.coverage;
}

}  // namespace errprop
