#include "rows/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "derivative/derivatives.hpp"
#include "formula/noise.hpp"
#include "propagation/precision.hpp"
#include "propagation/propagate.hpp"
#include "propagation/rare_branch.hpp"
#include "propagation/screen.hpp"
#include "propagation/warnings.hpp"
#include "rows/branch_screen.hpp"
#include "rows/excerpt.hpp"
#include "rows/first_pass.hpp"
#include "rows/inputs.hpp"
#include "rows/row_result.hpp"
#include "rows/sampler.hpp"
#include "rows/slopes.hpp"

namespace errprop {
namespace {

/// An input that is off a normal by more than this many σ lies where no probe looks.
constexpr double far_from_normal = 0.6;

/// Nodes times rows that are differentiated at once. At some 200 bytes each, they stay in cache.
constexpr std::size_t working_set = 1 << 12;

/// More rows than these at once gain nothing.
constexpr std::size_t widest = 2 * simd::block;

/// Like &&, without its branches.
bool all_hold(auto... conditions) { return (static_cast<int>(conditions) & ...) != 0; }

std::size_t width_for(const RowJob& job, std::size_t most_rows) {
  std::size_t size = 1;
  for (const Model& model : job.models) {
    const auto correlated =
        static_cast<std::size_t>(std::ranges::count(find_correlated(model), true));
    size += model.graph.size() + correlated * correlated / Differentiator::field_count;
  }
  const std::size_t width =
      std::min({widest, most_rows, std::max(working_set / size, 4 * simd::lanes)});
  return most_rows == 1 || size > 8 * working_set ? 1 : simd::round_up(width);
}

/// Whether all its rounding reaches the result by way of slopes in the inputs.
bool rounds_smoothly(const Program& program) {
  return !program.used_inputs.empty() &&
         std::ranges::none_of(program.code,
                              [](const Instruction& step) {
                                return step.op == Op::pow || about(step.op).form == Form::stepped;
                              }) &&
         has_precise_constants(program);
}

}  // namespace

RowJob::RowJob(const Problem& problem, std::vector<std::string> names, const Options& options)
    : names(std::move(names)), options(options_for_rows(options)) {
  if (!options.samples_wanted() && !problem.probabilities.empty())
    throw Error("a probability needs Monte Carlo", "leave out --method");
  (void)RowInputs(problem, this->names, 1);
  for (const Problem::Output& result : problem.results)
    models.emplace_back(part_for(problem, result, false));
  for (const Problem::Output& probability : problem.probabilities)
    models.emplace_back(part_for(problem, probability, true));
  for (std::size_t result = 0; result < problem.results.size(); ++result) {
    if (!parts.emplace_back(problem, result, this->names, options).empty() && !whole)
      whole.emplace(problem);
  }
}

std::size_t RowJob::rows_a_task() const {
  constexpr std::uint64_t draws_a_task = 1 << 20;  // about a millisecond's worth
  constexpr std::size_t screened_rows = 8 * simd::block;
  const auto is_quick = [&](const Model& model) {
    return !model.results.empty() && is_screened(model, options);
  };
  if (options.samples <= draws_a_row && std::ranges::all_of(models, is_quick)) return screened_rows;
  return std::max<std::uint64_t>(draws_a_task / options.samples.value_or(draws_a_row), 1);
}

std::vector<ResultColumn> RowJob::empty_columns() const {
  std::vector<ResultColumn> columns;
  for (const Model& model : models) {
    const Problem::Output& output =
        model.results.empty() ? model.probabilities[0] : model.results[0];
    columns.push_back({output.name, output.unit, model.results.empty()});
  }
  for (std::size_t i = 0; i < parts.size(); ++i) columns[i].parts = parts[i].columns();
  return columns;
}

/// The rows of one result or probability.
class RowEngine::Output {
 public:
  Output(const RowJob& job, const Model& model, std::size_t width)
      : model_(model), options_(job.options), inputs_(model, job.names, width) {
    if (!is_screened(model, options_) || model.results.empty()) return;
    evaluator_.emplace(model.program, simd::round_up(width));
    differentiator_.emplace(model.graph, model.result_nodes(), width);
    const Reach reach = options_.method == Method::linear ? Reach::intervals : Reach::tails;
    screen_.emplace(model, width, reach);
    if (FirstPass::suits(model, inputs_, options_)) first_pass_.emplace(model, inputs_, reach);
    if (has_branches(model, model.results[0])) branch_screen_.emplace(model, width);
    suits_sampler_ = RowSampler::suits(model, options_);
    tangent_.value.resize(width);
    tangent_.slopes.resize(model.inputs.size() * width);
    tangent_.errors.resize(model.inputs.size() * width);
    errors_.resize(width);
    shape_.resize(width);
    is_precise_.resize(width);
    is_plain_.resize(width);
  }

  /// `others` gets the rows that `plain` doesn't.
  void answer(const ColumnBlock& block, PlainRows& plain, ResultColumn& others) {
    if (first_pass_ && block.quantities.empty()) {
      first_pass_->answer(block, plain);
    } else {
      plain.values.clear();
    }
    answer_each(plain.values.empty() ? block : excerpt_.of(block, plain.others), others);
  }

  void answer(const ColumnBlock& block, ResultColumn& column) {
    answer(block, plain_, column);
    if (plain_.values.empty()) return;
    other_results_.swap(column.rows);
    column.rows.resize(block.size);
    std::ranges::transform(plain_.values, plain_.us, column.rows.begin(), linear_row);
    for (const auto& [row, other] : std::views::zip(plain_.others, other_results_))
      column.rows[row] = other;
    for (RowFailure& failure : column.failures) failure.row = plain_.others[failure.row];
  }

 private:
  void answer_each(const ColumnBlock& block, ResultColumn& column) {
    column.rows.resize(block.size);
    column.methods.assign(options_.all_methods ? block.size : 0, {});
    column.failures.clear();
    for (std::size_t first = 0; first < block.size;) {
      const std::size_t size = inputs_.load(block, first);
      if (screen_) run_linear_method();

      RowResult* rows = &column.rows[first];
      for (std::size_t k = 0; k < size; ++k) {
        if (screen_ && is_plain_[k] != 0) {
          rows[k] = linear_row(tangent_.value[k], tangent_.u[k]);
        } else if (!screen_ || !(answer_linearly(k, rows[k]) || answer_by_draws(k, rows[k]))) {
          answer_in_full(k, first + k, column);
        }
      }
      first += size;
    }
  }

  void run_linear_method() {
    const StatedInputs& stated = inputs_.stated();
    const NodeId node = model_.results[0].node;
    differentiator_->run({stated.values.data(), stated.sigmas.data(), stated.width, stated.size},
                         {.curvature = false, .rounded_inputs = true});
    differentiator_->differentiate(node);
    std::ranges::fill(tangent_.slopes, 0.0);
    std::ranges::fill(tangent_.errors, 0.0);
    differentiator_->scaled_slopes(tangent_.slopes.data(), tangent_.errors.data());
    std::copy_n(differentiator_->at(node, Differentiator::value), stated.size,
                tangent_.value.data());
    tangent_.combine(stated);
    screen_->run(stated, std::array<const Tangent*, 1>{&tangent_});

    if (branch_screen_) branch_screen_->run(inputs_, tangent_);
    if (sampler_) sampler_->forget_rows();
    nearby_rounding_ = nullptr;
    rounding_ = slopes_carry_rounding() ? differentiator_->at(node, Differentiator::noise)
                                        : nearby_rounding();
    std::fill_n(errors_.begin(), stated.size, 0.0);
    std::fill_n(shape_.begin(), stated.size, 0.0);
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) add_input(i);
    judge_precision(stated.size);
    find_plain_rows(stated.size);
  }

  /// They have none in an exact input.
  [[nodiscard]] bool slopes_carry_rounding() const {
    const StatedInputs& stated = inputs_.stated();
    const auto is_uncertain = [&](std::size_t i) {
      const double* sigmas = &stated.sigmas[i * stated.width];
      return std::count(sigmas, sigmas + stated.size, 0.0) == 0;
    };
    return is_smooth_ && std::ranges::all_of(model_.program.used_inputs, is_uncertain);
  }

  /// A little off the stated inputs, where no factor of 0 hides the rounding of a slope.
  const double* nearby_rounding() {
    if (nearby_rounding_ != nullptr) return nearby_rounding_;
    const StatedInputs& stated = inputs_.stated();
    const std::size_t lanes = simd::round_up(stated.size);
    for (const std::size_t i : model_.program.used_inputs) {
      const double weight = (1.5 + arbitrary_weight(i, 0)) / 2;
      double* __restrict x = evaluator_->input(i);
      const double* values = &stated.values[i * stated.width];
      const double* sigmas = &stated.sigmas[i * stated.width];
      for (std::size_t k = 0; k < stated.size; ++k) x[k] = values[k] + weight * sigmas[k];
      std::fill(x + stated.size, x + lanes, x[0]);
    }
    evaluator_->anchor(lanes);
    evaluator_->run_with_noise(lanes, Leaves::rounded);
    return nearby_rounding_ = evaluator_->noise();
  }

  /// Add what the error of an input's slope, and its departure from a normal, may do to the result.
  ERRPROP_VECTORISED void add_input(std::size_t input) {
    const StatedInputs& stated = inputs_.stated();
    const double* values = &stated.values[input * stated.width];
    const double* sigmas = &stated.sigmas[input * stated.width];
    const double* slopes = &tangent_.slopes[input * stated.width];
    const double* error = &tangent_.errors[input * stated.width];
    double* __restrict errors = errors_.data();
    for (std::size_t k = 0; k < stated.size; ++k)  // a missing number makes this NaN
      errors[k] += error[k] + 0 * (values[k] + sigmas[k]);
    const double* departures = inputs_.departures(input);
    for (std::size_t k = 0; departures != nullptr && k < stated.size; ++k) {
      if (departures[k] == 0) continue;
      // Bounds on a correlated input move the others too.
      const bool is_unknown =
          stated.is_correlated[input] || departures[k] > far_from_normal * sigmas[k];
      shape_[k] += is_unknown ? infinity : departures[k] / sigmas[k] * std::abs(slopes[k]);
    }
  }

  /// Whether doubles are enough for the value and the u of each row. It has no branches, so that it
  /// runs on vectors.
  ERRPROP_VECTORISED void judge_precision(std::size_t size) {
    const double* values = tangent_.value.data();
    const double* us = tangent_.u.data();
    const double* motions = differentiator_->at(model_.results[0].node, Differentiator::motion);
    const double* roundings = rounding_;
    const double* errors = errors_.data();
    const double share = rounding_share_;
    double* __restrict is_precise = is_precise_.data();
    for (std::size_t k = 0; k < size; ++k) {
      const double u = us[k];
      // A value of 0 that stays put may be one that has underflowed.
      const bool is_exact =
          all_hold(motions[k] == 0, values[k] != 0, u == 0, !std::isnan(errors[k]),
                   roundings[k] <= exact_share * std::abs(values[k]));
      const bool is_resolved =
          all_hold(motions[k] == 1, u > 0, u < infinity, roundings[k] <= share * u,
                   errors[k] <= derivative_tolerance * u);
      is_precise[k] = (is_exact ? 1.0 : 0.0) + (is_resolved ? 1.0 : 0.0);
    }
  }

  /// Most rows leave nothing to weigh, and are told apart on vectors.
  ERRPROP_VECTORISED void find_plain_rows(std::size_t size) {
    double* __restrict is_plain = is_plain_.data();
    ERRPROP_INDEPENDENT
    for (std::size_t k = 0; k < size; ++k) {
      const Nonlinearity probed = screen_->of(0, k);

      is_plain[k] = all_hold(is_precise_[k] != 0, is_in_range(tangent_.value[k]),
                             probed.miss <= surely_linear, !probed.leaves_domain, shape_[k] == 0,
                             inputs_.interval_end(k) <= z95)
                        ? 1
                        : 0;
    }
    for (std::size_t k = 0; branch_screen_ && k < size; ++k)
      is_plain[k] = branch_screen_->may_branch(k) ? 0 : is_plain[k];
  }

  /// False where the row needs more than the linear method.
  bool answer_linearly(std::size_t k, RowResult& row) const {
    const double u = tangent_.u[k];
    if (is_precise_[k] == 0 || !is_in_range(tangent_.value[k])) return false;

    const Nonlinearity probed = screen_->of(0, k);
    const double shape_miss = shape_[k] == 0 ? 0 : shape_[k] / (2 * u);
    // An interval of few dof reaches farther than the probes, and a miss may grow as the square of
    // that.
    if (const double end = inputs_.interval_end(k);
        end > z95 && probed.miss * end * end > surely_linear * z95 * z95)
      return false;
    if (branch_screen_ && branch_screen_->may_branch(k) &&
        (options_.method != Method::linear || probed.is_plain()))
      return false;
    row = linear_row(tangent_.value[k], tangent_.u[k]);
    if (options_.method != Method::linear)
      return !probed.leaves_domain && probed.miss + shape_miss <= surely_linear;
    if (probed.is_plain() && shape_miss == 0) return true;
    if (probed.leaves_domain) row.warnings.add(WarningCode::outside_domain);
    if (const auto warning = curvature_warning(u, probed)) row.warnings.add(*warning);
    return shape_miss == 0 || (row.warnings.empty() && shape_miss <= linearity_tolerance);
  }

  /// Likewise, where it needs more than draws.
  bool answer_by_draws(std::size_t k, RowResult& row) {
    if (!suits_sampler_ || is_precise_[k] == 0 || !is_in_range(tangent_.value[k])) return false;
    if (!sampler_) sampler_.emplace(model_, inputs_, options_);
    const auto found = sampler_->answer(k, tangent_.value[k], tangent_.u[k],
                                        std::max(rounding_[k], nearby_rounding()[k]));
    if (found) row = *found;
    return found.has_value();
  }

  void answer_in_full(std::size_t k, std::size_t row, ResultColumn& column) {
    column.rows[row] = {};
    if (const auto fault = inputs_.fault(k)) return column.failures.push_back({row, fault->cause});
    try {
      const Report report = propagate(
          model_, [&](Frame frame) { return inputs_.joint(k, frame); }, options_, Detail::row);
      const Result& result =
          report.results.empty() ? as_result(report.probabilities[0]) : report.results[0];
      column.rows[row] = row_result(result, options_);
      if (options_.all_methods) column.methods[row] = row_methods(result);
    } catch (const Error& error) {
      column.failures.push_back({row, error.what()});
    }
  }

  const Model& model_;
  const Options& options_;
  RowInputs inputs_;
  std::optional<Evaluator> evaluator_;
  std::optional<Differentiator> differentiator_;
  std::optional<Screen<double>> screen_;
  std::optional<FirstPass> first_pass_;
  PlainRows plain_;
  Excerpt excerpt_;  ///< of the other rows
  std::vector<RowResult> other_results_;
  std::optional<BranchScreen> branch_screen_;
  bool suits_sampler_ = false;
  std::optional<RowSampler> sampler_;  ///< made for the first row that needs it
  Tangent tangent_;
  bool is_smooth_ = rounds_smoothly(model_.program);
  const double* rounding_ = nullptr;         ///< of the value in each row
  const double* nearby_rounding_ = nullptr;  ///< once it is needed
  double rounding_share_ = rounding_share(options_);
  std::vector<double> errors_;  ///< of the slopes in each row
  std::vector<double> shape_;   ///< the most that inputs which aren't normal move it by, 2σ out
  std::vector<double> is_precise_;
  std::vector<double> is_plain_;
};

RowEngine::RowEngine(const RowJob& job, std::size_t most_rows)
    : job_(&job), columns_(job.empty_columns()) {
  if (job.whole) slopes_ = std::make_unique<RowSlopes>(*job.whole, job.names);
  const std::size_t width = width_for(job, most_rows);
  for (const Model& model : job.models)
    outputs_.push_back(std::make_unique<Output>(job, model, width));
}

RowEngine::~RowEngine() = default;

const std::vector<ResultColumn>& RowEngine::answer(const ColumnBlock& given,
                                                   std::span<PlainRows> plain) {
  if (job_->supply) job_->supply(supplied_ = given);
  const ColumnBlock& block = job_->supply ? supplied_ : given;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    plain.empty() || slopes_ ? outputs_[i]->answer(block, columns_[i])
                             : outputs_[i]->answer(block, plain[i], columns_[i]);
  }
  if (slopes_) add_parts(block);
  return columns_;
}

void RowEngine::add_parts(const ColumnBlock& block) {
  for (ResultColumn& column : columns_) {
    for (PartColumn& part : column.parts) part.rows.clear();
  }
  for (std::size_t first = 0, size = 0; first < block.size; first += size) {
    size = slopes_->load(block, first);
    for (std::size_t i = 0; i < job_->parts.size(); ++i) {
      for (std::size_t k = 0; k < size; ++k)
        job_->parts[i].add_row(
            {slopes_->of(i), slopes_->inputs().stated(), slopes_->dofs(), k, block.row(first + k)},
            columns_[i].rows[first + k], columns_[i].parts);
    }
  }
}

}  // namespace errprop
