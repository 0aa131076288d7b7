#pragma once

// Intervals for results of few dof, by one convention whichever method gives them.
//
// The GUM takes a result to be Student's t at its effective dof. JCGM 101 instead draws each input
// from its own t, and four means of three readings then give an interval twice as wide. To keep to
// the first for a formula that bends, all of a draw's standard normals are multiplied by one factor
// √(ν/χ²). A straight formula then has exactly the GUM's interval, and 2^-d has 2^- that of d.

#include <map>
#include <memory>

#include "model/joint.hpp"
#include "montecarlo/simulation.hpp"
#include "propagation/effort.hpp"
#include "propagation/taylor.hpp"

namespace errprop {

/// The effective dof of each result. Where slopes don't describe it, Welch–Satterthwaite weighs
/// each input by its total share of the variance. `normals` has normals for the t inputs.
std::vector<double> effective_dofs(const Model& model, const Joint& joint,
                                   const Population& normals, std::span<const Taylor> expansions,
                                   const Options& options);

/// Draws of each result of few dof, with one t factor on all its inputs. It refers to its
/// arguments.
class StudentDraws {
 public:
  /// The plan is that of the model's whole program.
  StudentDraws(const Model& model, const Population& normals, std::span<const double> dofs,
               const Simulation::Plan& plan, const Options& options);

  void extend_to(std::uint64_t draws);
  /// Nullopt where its dof are so many that the factor changes nothing.
  [[nodiscard]] std::optional<Sample> sample(std::size_t result) const;

 private:
  struct Run {
    std::vector<std::size_t> results;
    Program program;
    Population population;
    std::unique_ptr<Simulation> simulation;
  };
  Options options_;
  std::map<double, Run> runs_;  ///< by dof
};

/// Whether a result of these dof has such a factor. A fixed k leaves none.
bool has_student_factor(double dof, const Options& options);

}  // namespace errprop
