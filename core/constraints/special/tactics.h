#pragma once

#include "core/constraints/tactic/tactic.h"

namespace harmonium::constraints {

// Each is null unless the whole model has its shape.
TacticPtr NewColouring(Incumbent& incumbent);
TacticPtr NewQuadraticAssignment(Incumbent& incumbent);
TacticPtr NewKicks(Incumbent& incumbent);

}  // namespace harmonium::constraints
