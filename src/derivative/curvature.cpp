// A norm of 1,000 inputs has a million second derivatives, but needs only three sums of them for
// each input, and those follow from a few thousand operations.
//
// A module is a node through which all the inputs beneath it reach the output, and none of them is
// correlated (the term is from fault trees). To the rest of the formula it is one independent
// input. So the graph falls into pieces, each from some modules, its leaves, up to the next. If a
// module m has the unit gradient w in its leaves, the output's Hessian in those is
//
//     the terms of the piece's own operations  +  (∂²output/∂m²)·w·wᵀ,
//
// and a leaf's mixed derivatives with all that lies outside m are those of m, times its part of w.
// So two numbers pass from each module down to its leaves. Where no input is used twice, every
// piece is one operation.

#include "derivative/curvature.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

namespace errprop {
namespace {

using Field = Differentiator::Field;
constexpr NodeId none = std::numeric_limits<NodeId>::max();

/// Columns of a Hessian that are found in one pass.
constexpr std::size_t strip = 16;

/// Multiply each row of a matrix by R. `inputs` has the input of each column, or `none`.
void correlate(std::vector<double>& matrix, const std::vector<std::size_t>& inputs,
               const Correlations& correlations) {
  const std::size_t n = inputs.size();
  for (double* row = matrix.data(); row != matrix.data() + matrix.size(); row += n) {
    std::vector<double> whole(correlations.is_correlated->size());
    for (std::size_t j = 0; j < n; ++j) {
      if (inputs[j] != none) whole[inputs[j]] = row[j];
    }
    whole = correlations.times(std::move(whole));
    for (std::size_t j = 0; j < n; ++j) row[j] = inputs[j] == none ? row[j] : whole[inputs[j]];
  }
}

/// `out` gets an entry for each of the n rows. `inputs` is empty where they are independent.
void find_diagonals(std::vector<double>& hessian, std::size_t n,
                    const std::vector<std::size_t>& inputs, const Correlations& correlations,
                    Curvature& out) {
  for (auto* diagonal : {&out.diagonal, &out.once, &out.twice}) diagonal->assign(n, 0);
  for (std::size_t i = 0; i < n; ++i) out.diagonal[i] = hessian[i * n + i];
  if (!inputs.empty()) correlate(hessian, inputs, correlations);
  for (std::size_t i = 0; i < n; ++i) {
    out.once[i] = hessian[i * n + i];
    for (std::size_t j = 0; j < n; ++j)
      out.twice[i] += hessian[i * n + j] * hessian[inputs.empty() ? i * n + j : j * n + i];
  }
}

class ModuleWalk {
 public:
  ModuleWalk(const Differentiator& differentiator, std::span<const double> sigmas,
             const Correlations& correlations, double scale)
      : differentiator_(differentiator),
        nodes_(differentiator.reached()),
        sigmas_(sigmas),
        correlations_(correlations),
        parts_(nodes_.front() + 1),
        result_{scale, std::vector<double>(sigmas.size()), std::vector<double>(sigmas.size()),
                std::vector<double>(sigmas.size())} {}

  Curvature run() {
    find_modules();
    find_spreads();
    for (const NodeId id : nodes_) {
      if (parts_[id].is_module && !is_input(id)) descend_into(id);
    }
    return std::move(result_);
  }

 private:
  struct Part {
    NodeId dominator = none;  ///< the nearest node through which all its ways to the output lead
    NodeId escape = 0;        ///< the highest dominator of a node beneath it
    NodeId owner = none;      ///< the nearest module above it
    NodeId first_member = none;
    NodeId next_member = none;  ///< of its owner, ascending
    bool is_module = false;
    double slope = 0;          ///< of its owner in it
    long double variance = 0;  ///< of a module, whose squares needn't fit a double
    double sd = 0;
    double curvature = 0;  ///< ∂²output/∂module², in units of its sd
    double coupling = 0;   ///< the sum of the squares of its mixed derivatives, likewise
  };

  [[nodiscard]] double at(NodeId id, std::size_t field) const {
    return *differentiator_.at(id, field);
  }
  [[nodiscard]] bool is_input(NodeId id) const {
    return differentiator_.graph()[id].op == Op::input;
  }
  [[nodiscard]] std::size_t input_of(NodeId id) const {
    return differentiator_.graph()[id].operands[0];
  }
  [[nodiscard]] bool is_correlated(NodeId id) const {
    return correlations_.is_correlated != nullptr && is_input(id) &&
           (*correlations_.is_correlated)[input_of(id)];
  }

  /// Calls `visit(operand, slope in it)`.
  template <typename Visit>
  void for_each_operand(NodeId id, Visit visit) const {
    for (std::size_t i = 0; i < 2; ++i) {
      if (const NodeId operand = differentiator_.operands(id)[i]; operand != id)
        visit(operand, at(id, Field::slope + i));
    }
  }

  void find_modules() {
    for (const NodeId id : nodes_) {
      for_each_operand(id, [&](NodeId operand, double) {
        NodeId a = id;
        NodeId b = parts_[operand].dominator == none ? id : parts_[operand].dominator;
        while (a != b) a < b ? a = parts_[a].dominator : b = parts_[b].dominator;
        parts_[operand].dominator = a;
      });
    }
    for (auto id = nodes_.rbegin(); id != nodes_.rend(); ++id) {
      Part& part = parts_[*id];
      for_each_operand(*id, [&](NodeId operand, double) {
        part.escape = std::max({part.escape, parts_[operand].escape,
                                is_correlated(operand) ? none : parts_[operand].dominator});
      });
      part.is_module = part.escape <= *id || *id == nodes_.front();
    }
    for (const NodeId id : nodes_) {
      Part& part = parts_[id];
      if (part.dominator != none) {
        part.owner =
            parts_[part.dominator].is_module ? part.dominator : parts_[part.dominator].owner;
        part.next_member = std::exchange(parts_[part.owner].first_member, id);
      }
      for_each_operand(id, [&](NodeId operand, double slope) {
        parts_[operand].slope += (part.is_module ? 1 : part.slope) * slope;
      });
    }
  }

  void find_spreads() {
    for (const NodeId node : std::views::reverse(nodes_)) {
      Part& part = parts_[node];
      if (!part.is_module || part.owner == none) continue;
      part.sd =
          is_input(node) ? sigmas_[input_of(node)] : static_cast<double>(std::sqrt(part.variance));
      const long double contribution = part.slope * part.sd;
      parts_[part.owner].variance += contribution * contribution;
    }
  }

  void descend_into(NodeId module) {
    const Part& whole = parts_[module];
    leaves_.clear();
    operations_.clear();
    for (NodeId id = whole.first_member; id != none; id = parts_[id].next_member)
      (parts_[id].is_module ? leaves_ : operations_).push_back(id);
    operations_.push_back(module);
    inputs_.clear();
    if (std::ranges::any_of(leaves_, [&](NodeId id) { return is_correlated(id); })) {
      for (const NodeId id : leaves_) inputs_.push_back(is_correlated(id) ? input_of(id) : none);
    }
    direction_.clear();
    for (const NodeId id : leaves_)
      direction_.push_back(whole.sd > 0 ? parts_[id].slope * parts_[id].sd / whole.sd : 0);

    if (!low_rank(whole.curvature)) full_rank(whole.curvature);

    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      const double twice = local_.twice[i] + whole.coupling * direction_[i] * direction_[i];
      Part& leaf = parts_[leaves_[i]];
      leaf.curvature = local_.diagonal[i];
      leaf.coupling = std::max(local_.twice[i] - leaf.curvature * leaf.curvature, 0.0) +
                      whole.coupling * direction_[i] * direction_[i];
      if (!is_input(leaves_[i])) continue;
      const std::size_t input = input_of(leaves_[i]);
      result_.diagonal[input] = leaf.curvature;
      result_.once[input] = local_.once[i];
      result_.twice[input] = twice;
    }
  }

  /// Form the Hessian in the module's leaves. `outer` is the curvature of all that lies above it.
  void full_rank(double outer) {
    const std::size_t n = leaves_.size();
    const std::size_t lanes = std::min(n, strip);
    if (tangents_.size() < parts_.size() * lanes) {
      tangents_.resize(parts_.size() * lanes);
      products_.resize(tangents_.size());
    }
    matrix_.resize(n * n);
    for (std::size_t first = 0; first < n; first += lanes) {
      for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t k = 0; k < lanes; ++k) {
          tangents_[leaves_[i] * lanes + k] = i == first + k ? parts_[leaves_[i]].sd : 0;
          products_[leaves_[i] * lanes + k] = 0;
        }
      }
      differentiator_.hessian_product(operations_, tangents_.data(), products_.data(), lanes);
      for (std::size_t i = 0; i < n; ++i) {
        const double factor = parts_[leaves_[i]].sd;
        for (std::size_t j = first; j < std::min(first + lanes, n); ++j)
          matrix_[i * n + j] = products_[leaves_[i] * lanes + j - first] * factor / result_.scale +
                               outer * direction_[i] * direction_[j];
      }
    }
    find_diagonals(matrix_, n, inputs_, correlations_, local_);
  }

  /// Where few operations are curved, as in x/Σx, the Hessian is Jᵀ·A for the few rows J that are
  /// their operands' gradients, and needn't be formed. False where that would be no quicker.
  bool low_rank(double outer) {
    const std::size_t n = leaves_.size();
    if (n <= strip) return false;
    std::vector<NodeId> operands{none};  // the first row is the module's own direction
    for (const NodeId id : operations_) {
      const bool is_curved = at(id, Field::curvature) != 0 || at(id, Field::curvature + 1) != 0 ||
                             at(id, Field::curvature + 2) != 0;
      if (!is_curved) continue;
      for_each_operand(id, [&](NodeId operand, double) {
        if (std::ranges::find(operands, operand) == operands.end()) operands.push_back(operand);
      });
      if (operands.size() * operands.size() > n) return false;
    }
    const std::size_t rank = operands.size();
    const auto row_of = [&](NodeId id) {
      return (std::ranges::find(operands, id) - operands.begin()) * n;
    };
    std::vector<double> gradients = direction_;
    for (std::size_t p = 1; p < rank; ++p) append_gradient(operands[p], gradients);
    matrix_.assign(rank * n, 0);
    for (std::size_t i = 0; i < n; ++i) matrix_[i] = outer * direction_[i];
    for (const NodeId id : operations_) {
      for (std::size_t pair = 0; pair < 4; ++pair) {
        const double second = at(id, Field::curvature + pair / 2 + pair % 2);
        if (second == 0) continue;
        double* row = &matrix_[row_of(differentiator_.operands(id)[pair / 2])];
        const double* gradient = &gradients[row_of(differentiator_.operands(id)[pair % 2])];
        for (std::size_t i = 0; i < n; ++i)
          row[i] += at(id, Field::adjoint) * (second * gradient[i]) / result_.scale;
      }
    }

    const auto find_diagonal = [&](std::vector<double>& diagonal) {
      diagonal.assign(n, 0);
      for (std::size_t i = 0; i < rank * n; ++i) diagonal[i % n] += gradients[i] * matrix_[i];
    };
    find_diagonal(local_.diagonal);
    if (!inputs_.empty()) correlate(matrix_, inputs_, correlations_);
    find_diagonal(local_.once);
    local_.twice.assign(n, 0);
    for (std::size_t p = 0; p < rank * n; p += n) {
      for (std::size_t q = 0; q < rank * n; q += n) {
        const double middle =
            std::transform_reduce(&matrix_[p], &matrix_[p] + n, &gradients[q], 0.0);
        for (std::size_t i = 0; i < n; ++i)
          local_.twice[i] += gradients[p + i] * middle * matrix_[q + i];
      }
    }
    return true;
  }

  /// That of a node of the present module, in units of the sd of each leaf.
  void append_gradient(NodeId node, std::vector<double>& gradients) {
    products_.resize(std::max(products_.size(), parts_.size()));
    for (const auto* members : {&leaves_, &operations_}) {
      for (const NodeId id : *members) products_[id] = id == node ? 1 : 0;
    }
    for (const NodeId operation : std::views::reverse(operations_))
      for_each_operand(operation, [&](NodeId operand, double slope) {
        products_[operand] += products_[operation] * slope;
      });
    for (const NodeId id : leaves_) gradients.push_back(products_[id] * parts_[id].sd);
  }

  const Differentiator& differentiator_;
  const std::vector<NodeId>& nodes_;  ///< descending
  std::span<const double> sigmas_;
  const Correlations& correlations_;
  std::vector<Part> parts_;
  Curvature result_;

  // Of the present module:
  std::vector<NodeId> leaves_;
  std::vector<NodeId> operations_;
  std::vector<std::size_t> inputs_;  ///< of its leaves, if any is correlated
  std::vector<double> direction_;    ///< its gradient in its leaves, of length 1
  std::vector<double> matrix_;
  std::vector<double> tangents_;
  std::vector<double> products_;
  Curvature local_;
};

}  // namespace

Curvature curvature_from(std::vector<double> hessian, const std::vector<std::size_t>& inputs,
                         std::size_t input_count, const Correlations& correlations) {
  Curvature local;
  find_diagonals(hessian, inputs.size(),
                 correlations.is_correlated == nullptr ? std::vector<std::size_t>() : inputs,
                 correlations, local);
  Curvature whole;
  for (const auto diagonal : {&Curvature::diagonal, &Curvature::once, &Curvature::twice}) {
    (whole.*diagonal).resize(input_count);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      (whole.*diagonal)[inputs[i]] = (local.*diagonal)[i];
  }
  return whole;
}

Curvature curvature_of(const Differentiator& differentiator, std::span<const double> sigmas,
                       const Correlations& correlations, double scale) {
  if (differentiator.reached().empty()) return curvature_from({}, {}, sigmas.size(), {});
  return ModuleWalk(differentiator, sigmas, correlations, scale).run();
}

}  // namespace errprop
