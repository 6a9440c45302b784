#pragma once

#include "core/constraints/tactic/tactic.h"

namespace harmonium::constraints {

// For any model.
TacticPtr NewAnnealing(Incumbent& incumbent, double claim);
TacticPtr NewWeighting(Incumbent& incumbent);

// Tries every assignment, if they are few enough, and concludes.
bool FitsEnumeration(const ConstraintModel& model, const Domains& domains);
Task<> Enumerate(Incumbent& incumbent);

}  // namespace harmonium::constraints
