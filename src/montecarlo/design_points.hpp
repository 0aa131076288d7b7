#pragma once

// The likeliest ways for a rare event to happen.
//
// An event is written as a margin that is positive where it happens: load − strength. In the space
// of the standard normals behind the inputs, nearly all its probability lies near the points of its
// edge that are closest to the origin. For 300 ± 30 against 500 ± 20 there is one, 5.5σ out. Each
// is found by the iteration of Hasofer, Lind, Rackwitz and Fiessler: go to the nearest point of the
// plane that touches the margin. Planes that still hold are kept, so that the corner of x>3 && y>3
// is found too, and the starts are many, since abs(x)>5 has two such points.
//
// It fails for a margin that is flat, and that no ray from the origin happens to cross.

#include <vector>
#include "montecarlo/drawer.hpp"

namespace errprop {

/// A point in the space of standard normals.
using NormalPoint = std::vector<double>;

double length_of(const NormalPoint& z);

/// The points within `reach` at which the first output of the drawer's program comes nearest to the
/// origin while it is positive, nearest first. They have one number for each of its dimensions.
std::vector<NormalPoint> design_points(Drawer& margin, double reach);

}  // namespace errprop
