#pragma once

#include "formula/graph.hpp"

namespace errprop {

/// A complex value is two real nodes, so the engines need know nothing of it.
struct Complex {
  NodeId re;
  NodeId im;
};

/// An imaginary part of −0 would give a negative number the angle −π.
NodeId without_signed_zero(Graph& graph, NodeId part);

/// Whether `apply_complex` takes an operation.
bool takes_complex(Op op);

/// The operand b of a unary operation is ignored. Roots, logarithms and powers are the principal
/// ones at the stated inputs, and keep to that branch as atan2 does.
Complex apply_complex(Graph& graph, Op op, Complex a, Complex b, Spot spot);

}  // namespace errprop
