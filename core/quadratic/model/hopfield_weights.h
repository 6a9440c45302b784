#pragma once

#include "core/base/checkpoint.h"
#include "core/quadratic/model/model.h"

namespace harmonium::quadratic {

// Turns a network's weights w into the couplings −w, one per pair. The weights may list every
// pair in one direction only. If any pair is listed in both, they are a whole matrix, and an
// asymmetric one is refused.
absl::Status HopfieldWeightsToCouplings(Spec& spec, Checkpoint& checkpoint);

}  // namespace harmonium::quadratic
