#pragma once

// A model's weighted residuals over all the data, a block at a time. The Jacobian is never stored:
// each block is folded into a triangle R with RᵀR = [r J]ᵀ[r J], which is all that a solver needs.

#include <map>

#include "fit/likelihood.hpp"

namespace errprop {

using Point = std::vector<double>;

class Residuals {
 public:
  /// Unless `is_full`, counts and correlated rows are taken as independent normals, by their σ.
  Residuals(const FitModel& model, const std::vector<Series>& data, unsigned threads,
            bool is_full = true);

  [[nodiscard]] const FitModel& model() const { return *model_; }
  [[nodiscard]] const Series& series(std::size_t index) const { return (*data_)[index]; }
  [[nodiscard]] const std::vector<Series>& data() const { return *data_; }
  [[nodiscard]] std::size_t count() const { return series(model_->response).values.size(); }
  [[nodiscard]] bool has_errors() const {
    return noise_ == Noise::poisson || !series(model_->response).sigmas.empty();
  }
  [[nodiscard]] Noise noise() const { return noise_; }

  ErrorScale scale;

  /// Σ r²; NaN where the model has no value in some row.
  [[nodiscard]] double chi2(const Point& parameters) const;

  struct Linearised {
    std::vector<double> triangle;  ///< R, by columns: that of r, then one a parameter
    double noise = 0;              ///< the rounding error of r, as a norm
    double error = 0;              ///< of the least precise column, as a share of it
  };
  [[nodiscard]] Linearised linearise(const Point& parameters, Purpose purpose) const;

  /// How the gradient of χ²/2 changes as each of the first series moves by its `shifts`, if it has
  /// any.
  [[nodiscard]] Point gradient_change(const Point& parameters, const Matrix& shifts) const;

  /// Calls `visit(row, data − model, σ)` for each row in turn.
  void for_each(const Point& parameters,
                const std::function<void(std::size_t, double, double)>& visit) const;

  /// See `Likelihood::find_offsets`.
  [[nodiscard]] std::vector<double> offsets(const Point& parameters) const;

 private:
  class Block;
  struct Sums;
  [[nodiscard]] Sums pass(const Point& parameters, bool with_slopes, Purpose purpose) const;

  const FitModel* model_;
  const std::vector<Series>* data_;
  unsigned threads_;
  Noise noise_;
  const std::vector<double>* row_factor_;
  /// By parameters and scale. The solver and its checks each ask for the same points.
  mutable std::map<Point, double> chi2_;
};

}  // namespace errprop
