#pragma once

#include <array>
#include <optional>

#include "derivative/differentiator.hpp"
#include "model/joint.hpp"
#include "model/model.hpp"

namespace errprop {

/// The second-order method for rows whose inputs are normal, a vector of rows at a time. With H the
/// Hessian on independent standard normal axes, it adds tr(H)/2 to the value and tr(H²)/2 to the
/// variance.
class RowCurvature {
 public:
  /// Of a model's one result. It refers to its arguments.
  RowCurvature(const Model& model, const StatedInputs& stated);

  /// Call this whenever `stated` has other rows.
  void forget_rows() { first_.reset(); }

  /// Nullopt where the chain rule fails.
  std::optional<SecondOrder> second_order(std::size_t row, const Linear& linear);

 private:
  using Lanes = std::array<double, simd::lanes>;

  /// How far an input moves for one step along an axis.
  struct Move {
    std::size_t axis;
    std::size_t input;
    const double* factor;  ///< times its σ; null for 1
  };

  void expand(std::size_t first);
  [[nodiscard]] double step(const Move& move, std::size_t row) const;

  NodeId output_;
  const StatedInputs& stated_;
  std::size_t lanes_;
  Differentiator differentiator_;
  std::vector<Move> moves_;
  std::vector<std::optional<NodeId>> nodes_;  ///< of each input that moves the result
  std::vector<NodeId> operations_;
  std::vector<double> tangents_;  ///< as in `hessian_product`
  std::vector<double> products_;
  std::vector<Lanes> column_;         ///< of H, by axis
  std::optional<std::size_t> first_;  ///< of the rows that these describe:
  Lanes trace_{};
  Lanes squares_{};
};

}  // namespace errprop
