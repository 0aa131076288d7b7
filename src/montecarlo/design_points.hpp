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
// Where there may be more, as for any of a hundred parts to fail, the inputs are drawn far too
// wide, and each draw in the event that no known point explains is a further start.
//
// It fails for a margin that is flat, and that no ray from the origin happens to cross.

#include <vector>

#include "montecarlo/drawer.hpp"

namespace errprop {

/// A point in the space of standard normals.
using NormalPoint = std::vector<double>;

double length_of(const NormalPoint& z);

struct DesignPoints {
  std::vector<NormalPoint> points;  ///< nearest first, with a number for each dimension
  bool is_cut_short = false;        ///< there may be more than were asked for
};

/// So many serve any event but one that has more separate ways to happen. On a ridge they have no
/// end.
inline constexpr std::size_t usual_design_points = 48;
inline constexpr std::size_t most_design_points = 2048;

/// The points within `reach` at which the first output of the drawer's program comes nearest to the
/// origin while it is positive. `is_kinked` says that it is made of several smooth pieces.
DesignPoints design_points(Drawer& margin, bool is_kinked, double reach,
                           std::size_t most = usual_design_points);

}  // namespace errprop
