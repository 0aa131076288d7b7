#include "rows/branch_screen.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "propagation/margins.hpp"
#include "propagation/rare_branch.hpp"

namespace errprop {
namespace {

/// A margin bends, so a row is suspect where it would go this share of the way if it were straight.
constexpr double suspect_share = 0.85;

/// An input that is off a normal by d at 2σ may be off by this many d for each σ far out.
constexpr double growth_of_departure = 3;

Program margins_of(const Model& model) {
  Graph graph = model.graph;
  std::vector<NodeId> margins;
  for (const Branch& branch : branches_of(graph, model.results[0].node))
    margins.push_back(branch.margin);
  margins.push_back(model.results[0].node);
  return compile(graph, model.inputs.size(), margins);
}

}  // namespace

BranchScreen::BranchScreen(const Model& model, std::size_t width)
    : program_(margins_of(model)),
      evaluator_(program_, simd::round_up(width)),
      rows_(row_count + program_.outputs.size() * margin_row_count, width),
      reaches_(model.inputs.size(), width) {
  evaluator_.centre_on(std::vector<double>(model.inputs.size()));
  const auto jumps = [](const Instruction& step) { return about(step.op).form == Form::stepped; };
  has_lone_kink_ = margins_ == 1 && std::ranges::none_of(model.program.code, jumps);
}

template <typename Place>
void BranchScreen::probe(Place place, std::size_t size) {
  for (std::size_t m = 0; m < margins_; ++m) std::fill_n(row(m, approach), size, 0.0);
  for (const double side : {1, -1}) {
    place(side);
    evaluator_.run(simd::round_up(size));
    for (std::size_t k = 0; k < size && has_lone_kink_; ++k) {
      const double distance = std::abs(evaluator_.output(1)[k] - values_[k]);
      if (!(distance <= rows_[farthest][k])) rows_[farthest][k] = std::fmin(distance, infinity);
      if (evaluator_.output(0)[k] * row(0, centre)[k] < 0) rows_[crossed][k] = 1;
    }
    for (std::size_t m = 0; m < margins_; ++m) {
      const double* from = row(m, centre);
      const double* to = evaluator_.output(m);
      double* __restrict nearer = row(m, approach);
      for (std::size_t k = 0; k < size; ++k) {
        const double step = from[k] > 0   ? from[k] - to[k]
                            : from[k] < 0 ? to[k] - from[k]
                                          : std::abs(to[k]);
        nearer[k] = std::isnan(to[k]) && !std::isnan(from[k]) ? infinity
                    : step > nearer[k]                        ? step
                                                              : nearer[k];
      }
    }
  }
  place(0);
}

void BranchScreen::run(const RowInputs& inputs, const Tangent& tangent) {
  values_ = tangent.value.data();
  const StatedInputs& stated = inputs.stated();
  const std::size_t size = stated.size;
  const std::vector<std::size_t>& used = program_.used_inputs;
  const auto move = [&](std::size_t i, double share) {
    for (std::size_t k = 0; k < size; ++k)
      evaluator_.input(i)[k] = stated.values[i * stated.width + k] + share * reaches_[i][k];
  };
  for (const std::size_t i : used) {
    const double* departures = inputs.departures(i);
    for (std::size_t k = 0; k < size; ++k) {
      const double sigma = stated.sigmas[i * stated.width + k] +
                           (departures == nullptr ? 0 : growth_of_departure * departures[k]);
      reaches_[i][k] = sigma * std::max(reach_of_branches, inputs.interval_end(k));
    }
    std::copy_n(&stated.values[i * stated.width], size, evaluator_.input(i));
  }
  evaluator_.anchor(simd::round_up(size));
  evaluator_.run(simd::round_up(size));

  for (std::size_t m = 0; m < margins_; ++m) {
    std::copy_n(evaluator_.output(m), size, row(m, centre));
    for (const MarginRow which : {squares, sum}) std::fill_n(row(m, which), size, 0.0);
  }
  for (const Row which : {near, crossed, farthest}) std::fill_n(rows_[which], size, 0.0);
  const auto note = [&](std::size_t m, std::size_t k, double distance) {
    if (distance > 0 && distance >= suspect_share * std::abs(row(m, centre)[k])) rows_[near][k] = 1;
  };

  for (const std::size_t i : used) {
    probe([&](double side) { move(i, side); }, size);
    for (std::size_t m = 0; m < margins_; ++m) {
      for (std::size_t k = 0; k < size; ++k) {
        const double nearer = row(m, approach)[k];
        stated.is_correlated[i] ? row(m, sum)[k] += nearer : row(m, squares)[k] += nearer * nearer;
      }
    }
  }
  for (std::size_t m = 0; m < margins_; ++m) {
    for (std::size_t k = 0; k < size; ++k)
      note(m, k, std::sqrt(row(m, squares)[k]) + row(m, sum)[k]);
  }
  // A product of inputs near zero moves only where they move together.
  for (std::size_t bit = 0;
       used.size() > 1 && std::cmp_less_equal(bit, std::bit_width(used.size() - 1)); ++bit) {
    const double share = 1 / std::sqrt(static_cast<double>(used.size()));
    const auto place = [&](double side) {
      for (std::size_t j = 0; j < used.size(); ++j)
        move(used[j], ((j >> bit) & 1U) == 0 ? side * share : -side * share);
    };
    probe(place, size);
    for (std::size_t m = 0; m < margins_; ++m) {
      for (std::size_t k = 0; k < size; ++k) note(m, k, row(m, approach)[k]);
    }
  }
  for (std::size_t k = 0; k < size; ++k) {
    if (rows_[crossed][k] != 0 && rows_[farthest][k] < outlying * tangent.u[k]) rows_[near][k] = 0;
  }
}

}  // namespace errprop
