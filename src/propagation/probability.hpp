#pragma once

#include <optional>

#include "model/model.hpp"
#include "montecarlo/importance.hpp"
#include "montecarlo/population.hpp"
#include "montecarlo/sample.hpp"
#include "propagation/effort.hpp"

namespace errprop {

/// Finds one probability of a job: by counting its draws, or in a tail, by importance sampling. It
/// refers to its arguments.
class ProbabilityFinder {
 public:
  ProbabilityFinder(const Model& model, const Problem::Output& output, const Population& population,
                    const Options& options, Detail detail)
      : model_(&model),
        output_(&output),
        population_(&population),
        options_(&options),
        detail_(detail) {}

  /// Take the draws so far, of which `sample` has those that were kept. True once more would be of
  /// no use.
  bool update(const Sample& sample, std::uint64_t draws);

  [[nodiscard]] Probability probability() const;

 private:
  [[nodiscard]] bool is_exact() const;
  [[nodiscard]] bool is_settled(Figure rarer) const;
  /// The share of all draws that are kept and on the rarer side; nullopt where no way there is
  /// found.
  [[nodiscard]] std::optional<Figure> tail(bool of_true, double kept);
  [[nodiscard]] std::optional<Figure> estimate(ImportanceSampler& sampler);

  const Model* model_;
  const Problem::Output* output_;
  const Population* population_;
  const Options* options_;
  Detail detail_;
  Probability found_{};
  bool has_searched_ = false;
  std::optional<Figure> tail_;
  bool is_true_rarer_ = true;
  bool may_miss_ways_ = false;
  std::uint64_t tail_draws_ = 0;
  bool is_settled_ = false;
  double invalid_fraction_ = 0;
};

}  // namespace errprop
