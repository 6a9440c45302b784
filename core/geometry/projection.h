#pragma once

#include <array>
#include <vector>

#include "core/geometry/distances.h"

namespace harmonium::geometry {

// The points in a plane, for drawing. A globe gets an equirectangular projection around the points'
// own middle, so that the date line doesn't tear a route.
std::vector<std::array<double, 2>> Project(const Distances& distances);

}  // namespace harmonium::geometry
