#pragma once

#include "core/constraints/sat/clause_index.h"
#include "core/constraints/tactic/tactic.h"

namespace harmonium::constraints {

// For any model. `cnf` is the model's, or null to have it encoded here.
TacticPtr NewProver(Incumbent& incumbent, const Cnf* cnf, uint32_t solution_count);

// For models that are clauses over their own variables.
TacticPtr NewFocusedWalk(Incumbent& incumbent, const ClauseIndex& index);
TacticPtr NewClauseWeighting(Incumbent& incumbent, const ClauseIndex& index);

}  // namespace harmonium::constraints
