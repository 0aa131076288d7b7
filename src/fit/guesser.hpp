#pragma once

#include "fit/residuals.hpp"

namespace errprop {

/// Guesses the parameters that have no start, from the scales of the data.
///
/// Each is judged by the operation in which it first meets the data. Where it is added, it cancels
/// some point's term, as a peak's position does. Where it multiplies or divides, it gives the
/// result a spread of one to some thousands, as a rate or a width does; or within a sine, any
/// number of cycles that the points can show. Elsewhere it is of order one, as an exponent is.
class Guesser {
 public:
  /// `guessed` are places among the parameters. There are `all_rows`, of which `data` has some.
  Guesser(const FitModel& model, const std::vector<Series>& data,
          const std::vector<std::size_t>& guessed, std::size_t all_rows);

  [[nodiscard]] bool has_frequency() const;
  /// Replace those parameters with the next guess.
  void guess(Point& parameters);

 private:
  struct Meeting {
    std::size_t parameter;
    NodeId node;
    Op op;
    bool is_first;  ///< the parameter's side is the first operand
    bool is_in_sine;
    bool is_phase;
    Program program;  ///< gives the parameter's side, and the data's
  };
  [[nodiscard]] Meeting meeting_of(std::size_t parameter) const;
  double guess(const Meeting& meeting, Evaluator& evaluator, const Point& parameters);
  double wanted_side(const Meeting& meeting, const double* others);
  double between(double low, double high);
  std::size_t some_row();

  const FitModel* model_;
  const std::vector<Series>* data_;
  double all_rows_;
  std::vector<Meeting> meetings_;  ///< from the innermost outwards
  std::vector<Evaluator> evaluators_;
  std::array<std::size_t, 2> ends_{};   ///< the rows with the least and the greatest x
  std::vector<std::size_t> by_height_;  ///< all rows, from the least response up
  std::uint64_t draws_ = 0;
};

}  // namespace errprop
