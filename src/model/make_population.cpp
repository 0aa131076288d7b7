#include "model/make_population.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/bisect.hpp"
#include "distribution/symmetric.hpp"

namespace errprop {
namespace {

/// A shortfall in r that is worth a warning.
constexpr double notable_shortfall = 0.02;

/// The correlation of two variates whose normals have correlation `rho` (Mehler's formula).
double drawn_correlation(const std::vector<double>& a, const std::vector<double>& b, double rho) {
  double sum = 0;
  for (std::size_t k = a.size(); k-- > 0;) sum = (sum + a[k] * b[k]) * rho;
  return sum;
}

/// The correlation that the normals need for the variates to have `r`, or the nearest possible.
double copula_correlation(const std::vector<double>& a, const std::vector<double>& b, double r) {
  if (r == 0 || std::abs(r) >= 1) return r;
  return bisect(-1, 1, [&](double rho) { return drawn_correlation(a, b, rho) < r; });
}

class GroupMaker {
 public:
  GroupMaker(const Joint& joint, const Cluster& cluster, StudentInputs student)
      : joint_(joint), cluster_(cluster) {
    const Input& first = joint.inputs[cluster.inputs[0]];
    const bool is_multivariate_t = std::ranges::all_of(cluster.inputs, [&](std::size_t i) {
      const Input& input = joint.inputs[i];
      return input.components.size() == 1 && input.components[0].as_normal &&
             input.summary.dof == first.summary.dof;
    });
    if (is_multivariate_t && student == StudentInputs::as_given)
      group_.common_scale = student_scale_curve(first.summary.dof);
    for (std::size_t position = 0; position < cluster.inputs.size(); ++position) {
      const Input& input = joint.inputs[cluster.inputs[position]];
      for (const Component& component : input.components) {
        const bool as_normal =
            component.as_normal && (is_multivariate_t || student == StudentInputs::as_normal);
        group_.sources.push_back(
            {cluster.inputs[position], as_normal ? *component.as_normal : component.variate});
        const bool has_variance = as_normal || !component.as_normal || component.dof > 2;
        members_.push_back({position,
                            input.components.size() == 1 ? 1 : component.u / input.summary.u,
                            has_variance});
      }
    }
  }

  Population::Group run(std::vector<Warning>& warnings) {
    // Components share their input's correlation in proportion to their size, which adds up to it.
    const std::size_t n = members_.size();
    std::vector<double> r(n * n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        const Member& a = members_[i];
        const Member& b = members_[j];
        r[i * n + j] = i == j ? 1
                       : a.position == b.position
                           ? 0
                           : cluster_.r(a.position, b.position) * a.weight * b.weight;
      }
    }
    if (!std::ranges::all_of(group_.sources,
                             [](const auto& source) { return source.variate.is_normal(); })) {
      fit_copula(r, warnings);
    } else {
      group_.factor = cluster_.has_precise_factor && n == cluster_.inputs.size()
                          ? cluster_.factor
                          : square_root(r, n);
      lead_with_cut();
    }
    return std::move(group_);
  }

 private:
  struct Member {
    std::size_t position;  ///< of its input in the cluster
    double weight;
    bool has_variance;
  };

  void fit_copula(const std::vector<double>& r, std::vector<Warning>& warnings) {
    const std::size_t n = members_.size();
    std::vector<std::vector<double>> series;
    series.reserve(n);
    for (std::size_t i = 0; i < n; ++i) {
      series.push_back(
          (members_[i].has_variance ? group_.sources[i].variate : Variate{}).hermite_series());
    }
    std::vector<double> rho = r;
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < i; ++j)
        rho[i * n + j] = rho[j * n + i] = copula_correlation(series[i], series[j], r[i * n + j]);
    }
    group_.factor = square_root(rho, n);

    double worst = notable_shortfall;
    std::string message;
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const double* row = &group_.factor[i * n];
        const double drawn = drawn_correlation(
            series[i], series[j], std::inner_product(row, row + n, &group_.factor[j * n], 0.0));
        if (std::abs(drawn - r[i * n + j]) <= worst) continue;
        worst = std::abs(drawn - r[i * n + j]);
        message = fmt::format(
            "The shapes of {} and {} don't allow their correlation of {:.3g}; Monte Carlo draws "
            "them with {:.3g}. Check both.",
            input_of(j).summary.name, input_of(i).summary.name, r[i * n + j], drawn);
      }
    }
    if (!message.empty()) warnings.push_back({WarningCode::correlation, message});
  }

  /// Draw the input whose bounds keep least from its cut normal, and the others given it. Dropping
  /// draws instead would leave none where the bound is many σ away.
  void lead_with_cut() {
    const std::size_t n = members_.size();
    std::size_t lead = n;
    Interval lead_bounds;
    double farthest = -infinity;
    for (std::size_t i = 0; i < n && !group_.common_scale; ++i) {
      const Input& input = input_of(i);
      if (!input.cut || input.components.size() > 1) continue;
      const Interval z{(input.cut->low - input.summary.value) / input.summary.u,
                       (input.cut->high - input.summary.value) / input.summary.u};
      if (std::max(z.low, -z.high) > farthest)
        std::tie(farthest, lead, lead_bounds) = std::tuple(std::max(z.low, -z.high), i, z);
    }
    if (lead == n) return;
    group_.first_cut = std::make_shared<QuantileCurve>(normal_pdf(0, 1, 1).cut(lead_bounds));
    // Turn the axes so that the first one alone moves that input.
    const auto swap_lead = [&](std::vector<double>& rows) {
      if (lead != 0) std::swap_ranges(rows.data(), rows.data() + n, &rows[lead * n]);
    };
    swap_lead(group_.factor);
    group_.factor = triangular_factor(group_.factor, n);
    swap_lead(group_.factor);
  }

  [[nodiscard]] const Input& input_of(std::size_t source) const {
    return joint_.inputs[group_.sources[source].input];
  }

  const Joint& joint_;
  const Cluster& cluster_;
  Population::Group group_;
  std::vector<Member> members_;  ///< one a source
};

void add_given_draws(Population& population, const Joint& joint,
                     const std::vector<std::size_t>& inputs) {
  const JointDraws& draws = *joint.inputs[inputs[0]].draws;
  Population::Group& group =
      population.groups.emplace_back(Population::Group{.cumulative = draws.cumulative});
  for (const std::size_t i : inputs)
    group.sources.push_back(
        {i, {{joint.values[i], 1, 1}}, draws.deviations[joint.inputs[i].place_in_draws].data()});
  population.given_draws = draws.effective_size;
}

}  // namespace

bool has_student(const Joint& joint) {
  return std::ranges::any_of(joint.inputs, [](const Input& input) {
    return std::ranges::any_of(input.components,
                               [](const Component& c) { return c.as_normal.has_value(); });
  });
}

Population make_population(const Joint& joint, StudentInputs student,
                           std::vector<Warning>& warnings) {
  Population population{.stated = {std::from_range, joint.values}};
  auto cluster = joint.clusters.begin();
  for (std::size_t i = 0; i < joint.inputs.size(); ++i) {
    if (const auto& cut = joint.inputs[i].cut) population.cuts.push_back({i, *cut});
    const bool leads = cluster != joint.clusters.end() && cluster->inputs[0] == i;
    if (joint.inputs[i].draws && (leads || !joint.is_correlated[i])) {
      add_given_draws(population, joint, leads ? cluster++->inputs : std::vector{i});
      continue;
    }
    if (leads) population.groups.push_back(GroupMaker(joint, *cluster++, student).run(warnings));
    if (joint.is_correlated[i]) continue;
    for (const Component& component : joint.inputs[i].components) {
      const bool as_normal = component.as_normal && student == StudentInputs::as_normal;
      population.groups.push_back({{{i, as_normal ? *component.as_normal : component.variate}}});
    }
  }
  return population;
}

}  // namespace errprop
