#include "reduce/reducer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace errprop {
namespace {

using Plan = ReductionPlan;

}  // namespace

Reducer::Reducer(const Plan& plan, const Covariance* covariance, bool holds_rows)
    : plan_(&plan),
      covariance_(covariance),
      holds_rows_(holds_rows || covariance != nullptr || plan.has(Reduction::consensus)),
      needs_neighbours_(plan.has(Reduction::trapz)),
      totals_(plan, !holds_rows && covariance == nullptr),
      weights_(plan.terms.results.size()),
      directions_(plan.reductions.size()) {}

/// At an end of the table, a row is its own neighbour.
void Reducer::weigh_row(MeasuredRow before, MeasuredRow row, MeasuredRow after,
                        std::span<double> weights) {
  for (std::size_t r = 0; r < plan_->reductions.size(); ++r) {
    const auto& [kind, input, spot, term, terms] = plan_->reductions[r];
    const std::size_t f = plan_->at(term, Plan::value);
    const double variance = row.numbers[f + Plan::variance];
    weights[term] = std::isnan(row.numbers[f]) ? undefined : 1;
    if (kind == Reduction::wmean || kind == Reduction::consensus) {
      weights[term] /= variance;
      if (variance == 0 && !std::isnan(row.numbers[f])) fail(unweighable(kind, spot));
    }
    if (kind != Reduction::trapz) continue;
    const std::size_t t = plan_->at(term + 1, Plan::value);
    const auto step = [&](MeasuredRow from, MeasuredRow to) {
      return (to.numbers[t] - from.numbers[t]) +
             (to.numbers[t + Plan::remainder] - from.numbers[t + Plan::remainder]);
    };
    const auto height = [&](MeasuredRow other) {
      return other.numbers.data() == row.numbers.data() ? -row.numbers[f] : other.numbers[f];
    };
    weights[term] = step(before, after) / 2;
    weights[term + 1] = (height(before) - height(after)) / 2;
    directions_[r] |= step(row, after) > 0 ? rises : step(row, after) < 0 ? falls : 0;
  }
}

void Reducer::add(MeasuredRow row) {
  ++rows_;
  if (failure_) return;
  if (holds_rows_) return held_.emplace_back().row.assign(row);
  if (!needs_neighbours_) {
    weigh_row(row, row, row, weights_);
    return totals_.add(row, weights_);
  }
  if (!held_.empty()) {
    weigh_row(held_[0].row, held_.back().row, row, weights_);
    totals_.add(held_.back().row, weights_);
  }
  held_.size() < 2 ? (void)held_.emplace_back() : std::swap(held_[0], held_[1]);
  held_.back().row.assign(row);
}

void Reducer::weigh_held(std::size_t reduction) {
  const auto& [kind, input, spot, term, terms] = plan_->reductions[reduction];
  std::vector<std::size_t> rows;
  std::vector<double> values;
  std::vector<double> covariance;
  std::vector<double> along;  // the one own axis, where the rows have a covariance
  for (std::size_t k = 0; k < held_.size(); ++k) {
    const double* figures = &held_[k].row.numbers[plan_->at(term, Plan::value)];
    if (std::isnan(figures[Plan::value])) continue;
    rows.push_back(k);
    const double* first = &held_[rows[0]].row.numbers[plan_->at(term, Plan::value)];
    values.push_back((figures[Plan::value] - first[Plan::value]) +
                     (figures[Plan::remainder] - first[Plan::remainder]));
    covariance.push_back(figures[Plan::variance]);
    const double* gradient = &held_[k].row.numbers[plan_->gradient_at(term)];
    along.push_back(std::reduce(gradient + plan_->shared(), gradient + plan_->inputs()));
  }
  if (rows.size() < 2) return;
  if (covariance_ != nullptr) covariance.clear();
  for (std::size_t i = 0; covariance_ != nullptr && i < rows.size(); ++i) {
    for (std::size_t j = 0; j < rows.size(); ++j)
      covariance.push_back(along[i] * along[j] *
                           covariance_->correlation[rows[i] * held_.size() + rows[j]]);
  }
  Weighing& weighing = weighings_[reduction] = weigh(kind, spot, values, covariance);
  for (std::size_t i = 0; i < rows.size() && kind != Reduction::mean; ++i)
    held_[rows[i]].weights[term] = weighing.weights[i];
  weighing.weights = {};
  // The variance between the terms stays put, and dilutes the part of a weight that moves.
  for (std::size_t i = 0; i < rows.size() && weighing.average.tau > 0; ++i) {
    double* figures = &held_[rows[i]].row.numbers[plan_->at(term, Plan::value)];
    figures[Plan::pull] /= 1 + std::pow(weighing.average.tau, 2) / figures[Plan::variance];
  }
}

void Reducer::add_held() {
  for (std::size_t k = 0; k < held_.size(); ++k) {
    held_[k].weights.resize(weights_.size());
    weigh_row(held_[k - (k > 0 ? 1 : 0)].row, held_[k].row,
              held_[std::min(k + 1, held_.size() - 1)].row, held_[k].weights);
  }
  for (std::size_t r = 0; r < weighings_.size(); ++r) {
    const Reduction kind = plan_->reductions[r].kind;
    if (kind == Reduction::consensus || (is_average(kind) && covariance_ != nullptr)) weigh_held(r);
  }
  for (const WeightedRow& held : held_) totals_.add(held.row, held.weights);
  if (covariance_ != nullptr) correlate_rows();
}

void Reducer::correlate_rows() {
  const std::size_t m = plan_->reductions.size();
  const std::size_t n = held_.size();
  for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i) {
    Matrix along(m, std::vector<double>(n));
    for (std::size_t r = 0; r < m; ++r) {
      for (std::size_t k = 0; k < n; ++k)
        along[r][k] = weighted(plan_->reductions[r], held_[k].row, held_[k].weights,
                               [&](std::size_t term) { return plan_->gradient_at(term) + i; });
      std::vector<double> mixed(n);
      for (std::size_t k = 0; k < n; ++k)
        mixed[k] = std::inner_product(along[r].begin(), along[r].end(),
                                      &covariance_->correlation[k * n], 0.0);
      for (std::size_t q = 0; q <= r; ++q)
        totals_.covariances[((i - plan_->shared()) * m + r) * m + q] =
            std::inner_product(mixed.begin(), mixed.end(), along[q].begin(), 0.0);
    }
  }
}

void Reducer::settle(std::size_t reduction) {
  const Plan::Entry& entry = plan_->reductions[reduction];
  const Totals::Total& total = totals_.totals[reduction];
  const bool needs_scatter = entry.kind == Reduction::mean && total.unit_variance == 0;
  if (total.rows < (needs_scatter || entry.kind == Reduction::trapz ? 2U : 1U)) {
    throw Error(entry.spot,
                total.rows == 0 ? "there is no complete row to take this over"
                : needs_scatter
                    ? "it takes two or more rows to estimate an uncertainty from their scatter"
                    : "it takes two or more rows to enclose an area",
                {}, Error::Kind::computation);
  }
  Weighing& weighing = weighings_[reduction];
  if (!is_average(entry.kind) || weighing.average.n != 0) return;
  weighing.average = average_of(total.rows, total.chi2);
  if (entry.kind == Reduction::wmean)
    weighing.scatter_u = weighing.average.birge / std::sqrt(total.precision);
  if (entry.kind != Reduction::mean) return;
  weighing.scatter_u = std::sqrt(totals_.scatter(reduction, reduction));
  if (std::isnan(total.chi2))
    weighing.average = unweighed_average(total.rows, weighing.scatter_u, total.variance);
}

void Reducer::finish() {
  weighings_.resize(plan_->reductions.size());
  if (covariance_ != nullptr && covariance_->sigmas.size() != rows_)
    throw Error(fmt::format("{} is the covariance of {} rows, but the table has {}",
                            covariance_->file, covariance_->sigmas.size(), rows_));
  if (!failure_ && holds_rows_) {
    add_held();
  } else if (!failure_ && !held_.empty()) {
    weigh_row(held_[0].row, held_.back().row, held_.back().row, weights_);
    totals_.add(held_.back().row, weights_);
  }
  if (failure_) throw Error(*failure_);
  for (std::size_t r = 0; r < weighings_.size(); ++r) settle(r);
}

}  // namespace errprop
