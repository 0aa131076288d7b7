#include "reduce/totals.hpp"

#include <algorithm>
#include <array>

#include "errprop/limits.hpp"

namespace errprop {
namespace {

using Plan = ReductionPlan;

/// A sum of more errors than these is close to normal whatever their shapes, unless the largest
/// outweigh the rest; and those are the ones kept.
constexpr std::size_t most_rows_apart = 32;
/// So that the draws stay quick.
constexpr std::size_t most_inputs_apart = 256;
constexpr std::size_t largest_sample = 32;

WeightedRow copy_of(MeasuredRow row, std::span<const double> weights, double influence = 0) {
  WeightedRow copy{.weights = {weights.begin(), weights.end()}, .influence = influence};
  copy.row.assign(row);
  return copy;
}

}  // namespace

Totals::Totals(const Plan& plan, bool keeps_rows_apart)
    : totals(plan.reductions.size()),
      paired(plan.has(Reduction::mean) ? totals.size() * totals.size() : 0),
      covariances((plan.inputs() - plan.shared()) * totals.size() * totals.size()),
      fourth_powers((plan.inputs() - plan.shared()) * totals.size()),
      shared_sums(plan.shared() == 0 ? 0 : plan.terms.results.size() * (2 + plan.shared())),
      plan_(&plan),
      most_apart_(keeps_rows_apart
                      ? std::clamp(most_inputs_apart / plan.inputs(), 1UZ, most_rows_apart)
                      : 0) {}

double Totals::deviation(std::size_t reduction, MeasuredRow row) const {
  const double* figures = &row.numbers[plan_->at(plan_->reductions[reduction].first, Plan::value)];
  return (figures[Plan::value] - totals[reduction].first) +
         (figures[Plan::remainder] - totals[reduction].first_remainder);
}

double Totals::scatter(std::size_t a, std::size_t b) const {
  const std::size_t m = totals.size();
  const auto mean_of = [&](std::size_t r) {
    return paired[r * m + r].sum / paired[r * m + r].rows;
  };
  const auto divisor = [&](std::size_t r) {
    return std::sqrt(paired[r * m + r].rows * (paired[r * m + r].rows - 1));
  };
  const Paired& both = paired[a * m + b];
  const long double products = both.products - both.sum * mean_of(b) -
                               paired[b * m + a].sum * mean_of(a) +
                               both.rows * mean_of(a) * mean_of(b);
  return static_cast<double>(products / (divisor(a) * divisor(b)));
}

void Totals::add(MeasuredRow row, std::span<const double> weights) {
  const auto is_left_out = [&](const Plan::Entry& entry) {
    return std::isnan(weights[entry.first]);
  };
  if (std::ranges::all_of(plan_->reductions, is_left_out)) return;
  bool is_normal = true;
  double influence = 0;
  for (std::size_t r = 0; r < totals.size(); ++r) {
    const Plan::Entry& reduction = plan_->reductions[r];
    if (std::isnan(weights[reduction.first])) continue;
    add_value(r, row, weights);
    double spread = 0;
    for (std::size_t term = reduction.first; term < reduction.first + reduction.terms; ++term) {
      const double* figures = &row.numbers[plan_->at(term, Plan::value)];
      const double square = weights[term] * weights[term];
      is_normal &= figures[Plan::is_normal] != 0;
      totals[r].variance += square * figures[Plan::variance];
      totals[r].bias += weights[term] * figures[Plan::shift];
      spread += square * (figures[Plan::variance] + std::abs(figures[Plan::added_variance]));
    }
    if (totals[r].unit_variance == 0) totals[r].unit_variance = spread;
    if (spread > 0) influence += spread / totals[r].unit_variance;
  }
  if (!paired.empty()) add_pairs(row, weights);
  if (is_normal) return pool(row, weights);
  if (apart.size() < most_apart_) return apart.push_back(copy_of(row, weights, influence));
  has_pooled_shapes = true;
  const auto least = std::ranges::min_element(apart, {}, &WeightedRow::influence);
  if (least == apart.end() || least->influence >= influence) return pool(row, weights);
  pool(least->row, least->weights);
  *least = copy_of(row, weights, influence);
}

void Totals::add_value(std::size_t reduction, MeasuredRow row, std::span<const double> weights) {
  const Plan::Entry& entry = plan_->reductions[reduction];
  const double* figures = &row.numbers[plan_->at(entry.first, Plan::value)];
  Total& total = totals[reduction];
  if (total.rows++ == 0) {
    total.first = figures[Plan::value];
    total.first_remainder = figures[Plan::remainder];
  }
  const double weight = weights[entry.first];
  const double d = deviation(reduction, row);
  total.weight += weight;
  total.sum += static_cast<long double>(weight) * d;
  for (std::size_t term = entry.first; term < entry.first + entry.terms; ++term)
    total.rounding += std::abs(weights[term]) * row.numbers[plan_->at(term, Plan::rounding)];
  total.rounding += std::abs(weight * d) * std::numeric_limits<double>::epsilon();
  if (!is_average(entry.kind)) return;
  if (entry.kind != Reduction::mean) total.pull.add(weight, d, figures[Plan::pull]);

  const double precision = figures[Plan::variance] > 0 ? 1 / figures[Plan::variance] : undefined;
  const double off = d - total.weighted_mean;
  const double share = precision / (total.precision + precision);
  total.chi2 += total.precision * share * off * off;
  total.weighted_mean += share * off;
  total.precision += precision;
}

void Totals::add_pairs(MeasuredRow row, std::span<const double> weights) {
  const auto counts = [&](std::size_t r) {
    return plan_->reductions[r].kind == Reduction::mean &&
           !std::isnan(weights[plan_->reductions[r].first]);
  };
  for (std::size_t r = 0; r < totals.size(); ++r) {
    const long double d = counts(r) ? deviation(r, row) : 0;
    for (std::size_t q = 0; q < totals.size() && counts(r); ++q) {
      if (!counts(q)) continue;
      Paired& pair = paired[r * totals.size() + q];
      pair = {pair.rows + 1, pair.sum + d, pair.products + d * deviation(q, row)};
    }
  }
}

void Totals::pool(MeasuredRow row, std::span<const double> weights) {
  const Plan& plan = *plan_;
  const std::size_t m = totals.size();
  for (std::size_t r = 0; r < m; ++r) {
    const Plan::Entry& reduction = plan.reductions[r];
    for (std::size_t term = reduction.first;
         term < reduction.first + reduction.terms && !std::isnan(weights[term]); ++term) {
      const double* figures = &row.numbers[plan.at(term, Plan::value)];
      totals[r].pooled_bias += weights[term] * figures[Plan::shift];
      totals[r].added_variance += weights[term] * weights[term] * figures[Plan::added_variance];
      totals[r].outside_domain += figures[Plan::outside_domain];
    }
  }
  std::array<double, limits::reductions> along;  // NOLINT(*-member-init): each is set before use
  for (std::size_t i = plan.shared(); i < plan.inputs(); ++i) {
    if (!(row.numbers[plan.at(Plan::sigmas) + i] > 0) && plan.whole.correlations.empty()) continue;
    const std::size_t axis = i - plan.shared();
    const double dof = row.numbers[plan.at(Plan::dofs) + i];
    for (std::size_t r = 0; r < m; ++r) {
      along[r] = weighted(plan.reductions[r], row, weights,
                          [&](std::size_t term) { return plan.gradient_at(term) + i; });
      for (std::size_t q = 0; q <= r && along[r] != 0; ++q)
        covariances[(axis * m + r) * m + q] += along[r] * along[q];
      if (dof < infinity) fourth_powers[axis * m + r] += std::pow(along[r], 4) / dof;
    }
  }
  if (plan.shared() != 0) pool_shared(row, weights);
}

void Totals::pool_shared(MeasuredRow row, std::span<const double> weights) {
  const Plan& plan = *plan_;
  for (std::size_t term = 0; term < weights.size(); ++term) {
    if (std::isnan(weights[term])) continue;
    double* sums = &shared_sums[term * (2 + plan.shared())];
    sums[0] += weights[term];
    sums[1] += weights[term] * row.numbers[plan.at(term, Plan::value)];
    for (std::size_t i = 0; i < plan.shared(); ++i)
      sums[2 + i] += weights[term] * row.numbers[plan.slopes_at(term) + i];
  }
  if ((pooled++ & (stride_ - 1)) != 0) return;
  sample.push_back(copy_of(row, weights));
  if (sample.size() <= largest_sample) return;
  for (std::size_t i = 1; 2 * i < sample.size(); ++i) sample[i] = std::move(sample[2 * i]);
  sample.resize((sample.size() + 1) / 2);
  stride_ *= 2;
}

}  // namespace errprop
