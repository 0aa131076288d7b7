#pragma once

// When a job is done again in quadruple precision, and when even that is too little.

#include <span>

#include "propagation/taylor.hpp"

namespace errprop {

/// The share of u that rounding may reach: a hundredth of its last quoted digit.
double rounding_share(const Options& options);

/// Whether a result's draws may use `with_fast_functions`.
bool hides_fast_functions(const Taylor& taylor);

/// The rounding of a result's draws in floats, where neither its quoted digits nor that many draws
/// could show it.
std::optional<double> single_rounding(const Taylor& taylor, std::uint64_t draws,
                                      const Options& options);

/// The rounding that an exact result may have, as a share of it: about the last of its 15 digits.
inline constexpr double exact_share = 4e-15;

/// Whether no constant of a program has more rounding than that.
bool has_precise_constants(const Program& program);

/// Whether the rounding of doubles would show in some quoted digit, so far as can be told before
/// any draws.
bool needs_more_digits(const Model& model, const Joint& joint, std::span<const Taylor> expansions,
                       const Options& options);

/// Whether a result of 0 ± 0 is only what is left of a number too small for a double.
bool underflows(const Model& model, const Problem::Output& output, const Joint& joint);

/// Of an extended job whose stated inputs lie on a step, for all that rounding can tell, as those
/// of floor(100*x) do at 0.29: the Taylor methods have no answer.
void drop_if_on_step(Taylor& taylor, const Options& options);

/// Of an extended job. Throws where rounding would still show.
void require_digits(const Model& model, const Joint& joint, std::span<const Taylor> expansions,
                    const Options& options);

/// Add back the origins that an extended job's inputs and results were measured from.
void restore_origins(Report& report, const Model& model, const Joint& joint,
                     std::span<const Taylor> expansions, const Options& options);

/// Whether a result with a root or an integral moves by no more than its rounding, as the area of a
/// density does. It is not done again in 33 digits, in which its draws would take minutes.
bool is_plainly_constant(const Model& model, const Taylor& taylor);
void keep_sure_digits(Result& result, const Taylor& taylor);

}  // namespace errprop
