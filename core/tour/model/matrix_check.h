#pragma once

#include "core/tour/model/model.h"

namespace harmonium::tour {

// Checks a matrix of distances, if the problem has one, and settles what it leaves open: it clears
// the diagonal, mirrors a triangle that is all NaN, makes any other NaN infinite, and finds out
// whether the direction matters. Returns how many legs can't be used.
absl::StatusOr<size_t> SettleMatrix(Spec& spec, Checkpoint& checkpoint);

}  // namespace harmonium::tour
