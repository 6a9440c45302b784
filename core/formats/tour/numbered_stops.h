#pragma once

#include <cstdint>

#include "core/geometry/distances.h"

namespace harmonium::formats {

enum class Likelihood : uint8_t { kNo, kPerhaps, kLikely };

// A table with numbers for names and 0 in its corner reads as a symmetric matrix of one stop more.
// This tells whether a matrix's first row is such names. They give themselves away by counting, or
// by being no plausible distances to one place.
Likelihood FirstRowIsNames(const geometry::Distances& matrix);

}  // namespace harmonium::formats
