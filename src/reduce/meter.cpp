#include "reduce/meter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "propagation/linearity.hpp"
#include "propagation/rare_branch.hpp"

namespace errprop {
namespace {

/// Pairs of draws in each row: to see whether any bends, and to measure those that do. A short
/// table gets more, since it has fewer rows to average over.
struct Pairs {
  std::size_t least;
  std::size_t in_all;

  [[nodiscard]] std::size_t for_rows(std::size_t rows) const {
    return std::max(least, in_all / rows);
  }
};
constexpr Pairs to_see{2, 256};
constexpr Pairs to_measure{32, 4096};

/// A row that stays within this share of its u of its tangent has a normal error.
constexpr double straight_residual = 0.02;
/// Within this share, the first draws already give the bias to a small part of u.
constexpr double mild_residual = 0.1;

}  // namespace

MeasuredRow MeasuredBlock::row(std::size_t index) const {
  const std::size_t length = numbers.size() / size;
  return {std::span(numbers).subspan(index * length, length),
          std::ranges::equal_range(quantities, index, {}, &ColumnBlock::QuantityCell::row)};
}

Meter::Meter(const ReductionPlan& plan, std::uint64_t seed)
    : plan_(&plan),
      stream_{Sampler::random, seed, 1},
      slopes_(plan.terms, plan.names, true),
      evaluator_(plan.terms.program, 2 * width_),
      normals_(plan.inputs(), width_),
      sums_(plan.terms.results.size() * sum_count, width_),
      along_(1, width_),
      has_branches_(std::ranges::any_of(plan.terms.results, [&](const Problem::Output& term) {
        return has_branches(plan.terms, term);
      })) {}

MeasuredBlock Meter::measure(const ColumnBlock& block,
                             const std::function<std::string(std::size_t)>& place,
                             std::vector<Fault>& faults) {
  const std::size_t terms = plan_->terms.results.size();
  const std::size_t length = plan_->row_size();
  MeasuredBlock measured{block.size, std::vector<double>(block.size * length), block.quantities};
  for (std::size_t first = 0, size = 0; first < block.size; first += size) {
    size = slopes_.load(block, first);
    std::fill_n(sums_[0], terms * sum_count * width_, 0.0);
    std::size_t pairs = to_see.for_rows(block.size);
    draw(size, block.position + first, 0, pairs);
    bool bends = has_branches_;
    for (std::size_t i = 0; i < terms * size && !bends; ++i)
      bends = !stays_within(mild_residual, i / size, i % size, pairs);
    if (bends) draw(size, block.position + first, pairs, to_measure.for_rows(block.size));
    if (bends) pairs = to_measure.for_rows(block.size);
    for (std::size_t k = 0; k < size; ++k) {
      double* numbers = &measured.numbers[(first + k) * length];
      const bool is_complete = record(k, pairs, numbers);
      for (std::size_t slot = 0; slot < block.columns.size(); ++slot)
        numbers[plan_->cells_at() + slot] = block.columns[slot][first + k];
      if (!is_complete) note_gaps(k, first + k, place, measured, faults);
    }
  }
  return measured;
}

void Meter::note_gaps(std::size_t row, std::size_t index,
                      const std::function<std::string(std::size_t)>& place, MeasuredBlock& measured,
                      std::vector<Fault>& faults) {
  RowInputs& inputs = slopes_.inputs();
  for (const auto& [kind, input, spot, first, terms] : plan_->reductions) {
    for (std::size_t term = first; term < first + terms; ++term) {
      if (std::isfinite(slopes_.of(term).value[row])) continue;
      const bool has_inputs = std::ranges::all_of(
          plan_->terms.results[term].inputs, [&](std::size_t i) { return inputs.has(i, row); });
      const std::optional<Fault> fault = !has_inputs                           ? inputs.lack(row)
                                         : std::isnan(slopes_.of(term).u[row]) ? inputs.fault(row)
                                                                               : std::nullopt;
      if (fault && (faults.empty() || faults.back().row != index)) faults.push_back(*fault);
      if (fault && is_average(kind)) continue;
      Error error(spot,
                  fault ? fmt::format("{}, so the {} is unknown", fault->cause, name_of(kind))
                        : "this has no finite value in one row",
                  "mend the row, or start it with '# ' to leave it out", Error::Kind::computation);
      error.place = place(index);
      measured.failures.emplace_back(index, std::move(error));
      return;
    }
  }
}

/// Move the row's own inputs both ways along `normals_`, and leave the shared ones.
ERRPROP_VECTORISED void Meter::move_inputs(std::size_t size) {
  const StatedInputs& stated = slopes_.inputs().stated();
  for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i)
    std::copy_n(normals_[i], size, evaluator_.input(i));
  for (const Cluster& cluster : stated.clusters) {
    const std::size_t n = cluster.inputs[0] < plan_->shared() ? 0 : cluster.inputs.size();
    for (std::size_t i = 0; i < n; ++i) {
      double* __restrict mixed = evaluator_.input(cluster.inputs[i]);
      std::fill_n(mixed, size, 0.0);
      for (std::size_t j = 0; j <= i; ++j) {
        for (std::size_t k = 0; k < size; ++k)
          mixed[k] += cluster.factor[(i * n + j) * width_ + k] * normals_[cluster.inputs[j]][k];
      }
    }
  }
  for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i) {
    double* __restrict x = evaluator_.input(i);
    for (std::size_t k = 0; k < size; ++k) {
      const double step = x[k] * stated.sigmas[i * width_ + k];
      x[k] = stated.values[i * width_ + k] + step;
      x[size + k] = stated.values[i * width_ + k] - step;
    }
  }
}

void Meter::draw(std::size_t size, std::uint64_t position, std::size_t first_pair,
                 std::size_t last_pair) {
  const StatedInputs& stated = slopes_.inputs().stated();
  const auto is_zero = [](double sigma) { return !(sigma > 0); };
  if (std::ranges::all_of(std::span(stated.sigmas).subspan(plan_->shared() * width_), is_zero))
    return;
  size = simd::round_up(size);
  for (std::size_t i = 0; i < plan_->inputs(); ++i) {
    for (const std::size_t offset : {0UZ, size})
      std::copy_n(&stated.values[i * width_], size, evaluator_.input(i) + offset);
  }
  evaluator_.anchor(2 * size);
  for (std::size_t pair = first_pair; pair < last_pair; ++pair) {
    for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i)
      std::copy_n(normal_block(stream_, i, 0, position * to_measure.in_all + pair), size,
                  normals_[i]);
    move_inputs(size);
    evaluator_.run(2 * size);
    for (std::size_t term = 0; term < plan_->terms.results.size(); ++term) tally(term, size);
  }
  for (const ReductionPlan::Entry& reduction : plan_->reductions) {
    if (first_pair == 0 && is_average(reduction.kind) && reduction.kind != Reduction::mean)
      probe_gradient(reduction.first, size);
  }
}

/// A term's curvature along its gradient is the rate at which its u moves with its error.
void Meter::probe_gradient(std::size_t term, std::size_t size) {
  const RowSlopes::Found& found = slopes_.of(term);
  double* length = along_[0];
  std::fill_n(length, size, 0.0);
  for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i) {
    for (std::size_t k = 0; k < size; ++k) length[k] += std::pow(found.gradient[i * width_ + k], 2);
  }
  for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i) {
    for (std::size_t k = 0; k < size; ++k)
      normals_[i][k] = found.gradient[i * width_ + k] / std::sqrt(length[k]);
  }
  move_inputs(size);
  evaluator_.run(2 * size);
  const double* f = evaluator_.output(term);
  for (std::size_t k = 0; k < size; ++k) {
    const double second = f[k] - found.value[k] + (f[size + k] - found.value[k]);
    sums_[term * sum_count + bend][k] =
        is_finite(second) && std::abs(second) > 2 * fewest_roundings * found.noise[k] ? second : 0;
  }
}

/// The tangent's own draws are taken off, so that only what bends is left to chance.
ERRPROP_VECTORISED void Meter::tally(std::size_t term, std::size_t size) {
  const RowSlopes::Found& found = slopes_.of(term);
  double* __restrict along = along_[0];
  std::fill_n(along, size, 0.0);
  for (std::size_t i = plan_->shared(); i < plan_->inputs(); ++i) {
    for (std::size_t k = 0; k < size; ++k)
      along[k] += found.gradient[i * width_ + k] * normals_[i][k];
  }
  const double* f = evaluator_.output(term);
  const double* value = found.value.data();
  const double* noise = found.noise.data();
  double* __restrict sums = sums_[term * sum_count];
  const std::size_t width = width_;
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < size; ++k) {
    const double raw_up = f[k] - value[k] - along[k];
    const double raw_down = f[size + k] - value[k] + along[k];
    const double rounding =
        fewest_roundings * (noise[k] + std::numeric_limits<double>::epsilon() * std::abs(along[k]));
    const bool is_valid = is_finite(raw_up + raw_down);
    const double up = is_valid && std::abs(raw_up) > rounding ? raw_up : 0;
    const double down = is_valid && std::abs(raw_down) > rounding ? raw_down : 0;
    sums[rise * width + k] += up + down;
    sums[excess * width + k] += up * (up + 2 * along[k]) + down * (down - 2 * along[k]);
    sums[residual * width + k] += up * up + down * down;
    sums[invalid * width + k] += is_valid ? 0 : 1;
  }
}

bool Meter::stays_within(double share, std::size_t term, std::size_t row, std::size_t pairs) const {
  const double squares = sums_[term * sum_count + residual][row];
  if (std::isnan(slopes_.of(term).value[row])) return true;
  if (sums_[term * sum_count + invalid][row] != 0) return false;
  double variance = 0;
  for (std::size_t i = plan_->shared(); i < plan_->inputs() && squares != 0; ++i)
    variance += std::pow(slopes_.of(term).gradient[i * width_ + row], 2);
  return squares <= 2 * static_cast<double>(pairs) * share * share * variance;
}

bool Meter::record(std::size_t row, std::size_t pairs, double* numbers) {
  bool is_complete = true;
  using Plan = ReductionPlan;
  const Plan& plan = *plan_;
  const RowInputs& inputs = slopes_.inputs();
  const double per_draw = 0.5 / static_cast<double>(pairs);
  for (std::size_t term = 0; term < plan.terms.results.size(); ++term) {
    const RowSlopes::Found& found = slopes_.of(term);
    double* figures = numbers + plan.at(term, Plan::value);
    figures[Plan::value] = std::isfinite(found.value[row]) ? found.value[row] : undefined;
    is_complete &= !std::isnan(figures[Plan::value]);
    figures[Plan::remainder] = found.remainders[row];
    figures[Plan::rounding] = found.rounding[row];
    bool has_shape = false;
    for (std::size_t i = 0; i < plan.inputs(); ++i) {
      const double slope = numbers[plan.slopes_at(term) + i] = found.slopes[i * width_ + row];
      const double along = numbers[plan.gradient_at(term) + i] = found.gradient[i * width_ + row];
      if (i < plan.shared()) continue;
      figures[Plan::variance] += along * along;
      has_shape |= slope != 0 && inputs.departures(i) != nullptr && inputs.departures(i)[row] != 0;
    }
    const auto mean_of = [&](Sum sum) { return sums_[term * sum_count + sum][row] * per_draw; };
    figures[Plan::shift] = mean_of(rise);
    figures[Plan::pull] = -2 * sums_[term * sum_count + bend][row];  // as the weight is 1/u²
    figures[Plan::added_variance] = mean_of(excess) - mean_of(rise) * mean_of(rise);
    figures[Plan::outside_domain] = has_shape ? 0 : mean_of(invalid);  // its bounds may keep it in
    // A copy of the row would lack the digits that it was redone with.
    const bool is_redone = found.rounding[row] < found.noise[row] && found.u[row] > 0 &&
                           found.noise[row] > straight_residual * found.u[row];
    figures[Plan::is_normal] =
        is_redone || (!has_shape && stays_within(straight_residual, term, row, pairs)) ? 1 : 0;
  }
  for (std::size_t i = 0; i < plan.inputs(); ++i) {
    numbers[plan.at(Plan::values) + i] = inputs.stated().values[i * width_ + row];
    numbers[plan.at(Plan::sigmas) + i] = inputs.stated().sigmas[i * width_ + row];
    numbers[plan.at(Plan::dofs) + i] =
        slopes_.dofs().empty() ? infinity : slopes_.dofs()[i * width_ + row];
  }
  return is_complete;
}

}  // namespace errprop
