#pragma once

#include "core/anneal/strand.h"
#include "core/constraints/model/model.h"

namespace harmonium::constraints {

// For a model with no solution: gives the strand ever smaller sets of the caller's rules and clamps
// that can't hold together, until one is minimal or its share of the work is used up.
Task<> FindConflict(const ConstraintModel& model, Strand& strand);

}  // namespace harmonium::constraints
