#pragma once

// A model's weighted residuals over all the data, a block at a time. The Jacobian is never stored:
// each block is folded into a triangle R with RᵀR = [r J]ᵀ[r J], which is all that a solver needs.

#include <map>
#include "fit/fit_model.hpp"
#include "rows/series.hpp"

namespace errprop {

using Point = std::vector<double>;

class Residuals {
 public:
  Residuals(const FitModel& model, const std::vector<Series>& data, unsigned threads);

  [[nodiscard]] const FitModel& model() const { return *model_; }
  [[nodiscard]] const Series& series(std::size_t index) const { return (*data_)[index]; }
  [[nodiscard]] std::size_t series_count() const { return data_->size(); }
  [[nodiscard]] std::size_t count() const { return series(model_->response).values.size(); }
  [[nodiscard]] bool has_errors() const { return !series(model_->response).sigmas.empty(); }
  [[nodiscard]] bool has_x_errors() const { return has_x_errors_; }

  /// The σ of every point, where the response has no errors of its own.
  double scatter = 1;

  /// Σ r²; NaN where the model has no value in some row.
  [[nodiscard]] double chi2(const Point& parameters) const;

  struct Linearised {
    std::vector<double> triangle;  ///< R, by columns: that of r, then one a parameter
    double noise = 0;              ///< the rounding error of r, as a norm
    double error = 0;              ///< of the least precise column, as a share of it
  };
  [[nodiscard]] Linearised linearise(const Point& parameters) const;

  /// Calls `visit(row, data − model, σ)` for each row in turn.
  void for_each(const Point& parameters,
                const std::function<void(std::size_t, double, double)>& visit) const;

 private:
  class Block;
  struct Sums;
  [[nodiscard]] Sums pass(const Point& parameters, bool with_slopes) const;

  const FitModel* model_;
  const std::vector<Series>* data_;
  unsigned threads_;
  bool has_x_errors_;
  /// By parameters and scatter. The solver and its checks each ask for the same points.
  mutable std::map<Point, double> chi2_;
};

}  // namespace errprop
