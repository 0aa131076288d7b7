#include "table/answerer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "propagation/propagate.hpp"
#include "propagation/warnings.hpp"
#include "report/quote.hpp"

namespace errprop {
namespace {

/// A row passes the screen below this miss: just inside the verdict's eighth.
constexpr double surely_linear = 0.12;
/// Without sampling, a bend of more u than this may be a stationary point, for the full rule to
/// tell.
constexpr double plainly_nonlinear = 4;

}  // namespace

Answerer::Answerer(const Question& question, RowBlock& block)
    : question_(&question), block_(&block) {
  for (const NamedQuantity& input : question.model.inputs) {
    const auto same = std::ranges::find_if(block.inputs(), [&](const NamedQuantity& other) {
      return other.quantity->spot.part.data() == input.quantity->spot.part.data();
    });
    places_.push_back(static_cast<std::size_t>(same - block.inputs().begin()));
    for (const std::size_t slot : input.quantity->slots()) slots_.push_back(slot);
  }
  for (const Model::Correlation& correlation : question.model.correlations) {
    if (correlation.r.is_column()) slots_.push_back(correlation.r.slot);
  }
  if (question.has_shortcut) screen_.emplace(stencil_.emplace(question.model, block, places_));
}

void Answerer::prepare() {
  if (!stencil_ || !screen_) return;
  stencil_->run();
  scores_ = question_->options.method == Method::linear ? screen_->bends() : screen_->misses();
}

RowState Answerer::answer(std::size_t row, std::string& line) {
  has_warned = false;
  for (const RowBlock::Fault& fault : block_->faults(row)) {
    if (!fault.slot || std::ranges::count(slots_, *fault.slot) != 0) return fail(fault.cause, line);
  }
  if (!stencil_) return answer_in_full(row, line);
  const double u = stencil_->uncertainties()[row];
  if (question_->options.method == Method::linear) {
    if (!(scores_[row] <= plainly_nonlinear && stencil_->departures()[row] <= notable_shift * u))
      return answer_in_full(row, line);
    has_warned = scores_[row] > notable_shift;
  } else if (!(scores_[row] <= surely_linear)) {
    return answer_in_full(row, line);
  }
  question_->cells.add_linear(line, stencil_->values()[row], u,
                              has_warned ? code(WarningCode::nonlinear) : "");
  return RowState::linear;
}

RowState Answerer::answer_in_full(std::size_t row, std::string& line) {
  const auto& [model, cells, options, has_shortcut] = *question_;
  Report report;
  try {
    std::vector<Input> inputs;
    inputs.reserve(places_.size());
    for (const std::size_t place : places_) inputs.push_back(block_->input(place, row));
    report = propagate(model, make_joint(model, std::move(inputs), block_->row(row)), options,
                       Detail::row);
  } catch (const Error& error) {
    return fail(error.what(), line);
  }
  if (report.results.empty()) report.results = all_figures(report);
  const Result& result = report.results[0];
  const Method method = result.best.method;
  std::string flag = codes_of(result.warnings);
  has_warned = !flag.empty();
  if (options.method == Method::automatic && method != Method::linear &&
      model.probabilities.empty()) {
    flag = fmt::format("{}{}{}", code(method), flag.empty() ? "" : " ", flag);
  }
  cells.add_result(line, result, flag);
  return (result.monte_carlo ? result.linear_holds : method == Method::linear)
             ? RowState::linear
             : RowState::other_method;
}

RowState Answerer::fail(std::string why, std::string& line) {
  cause = std::move(why);
  question_->cells.add_failure(line, "failed: " + cause);
  return RowState::failed;
}

}  // namespace errprop
