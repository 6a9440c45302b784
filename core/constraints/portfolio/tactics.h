#pragma once

#include <memory>

#include "core/anneal/search.h"
#include "core/constraints/sat/clause_index.h"
#include "core/constraints/tactic/tactic.h"

namespace harmonium::constraints {

using TacticPtr = std::unique_ptr<Tactic>;

// The search that gives the tactics below their turns. Its arguments must outlive it.
std::unique_ptr<Search> NewPortfolio(const ConstraintModel& model, const RunOptions& options);

// For any model.
TacticPtr NewAnnealing(Incumbent& incumbent, double claim);
TacticPtr NewWeighting(Incumbent& incumbent);

// `cnf` is the model's, or null to have it encoded here.
TacticPtr NewProver(Incumbent& incumbent, const Cnf* cnf, uint32_t solution_count);

// For models that are clauses over their own variables.
TacticPtr NewFocusedWalk(Incumbent& incumbent, const ClauseIndex& index);
TacticPtr NewClauseWeighting(Incumbent& incumbent, const ClauseIndex& index);

// Each is null unless the whole model has its shape.
TacticPtr NewColouring(Incumbent& incumbent);
TacticPtr NewQuadraticAssignment(Incumbent& incumbent);
TacticPtr NewKicks(Incumbent& incumbent);

// Tries every assignment, if they are few enough, and concludes.
bool FitsEnumeration(const ConstraintModel& model, const Domains& domains);
Task<> Enumerate(Incumbent& incumbent);

}  // namespace harmonium::constraints
