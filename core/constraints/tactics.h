#pragma once

#include <memory>

#include "core/anneal/search.h"
#include "core/constraints/sat/clause_index.h"
#include "core/constraints/tactic.h"

namespace harmonium::constraints {

using TacticPtr = std::unique_ptr<Tactic>;

// The search that gives the tactics below their turns. Its arguments must outlive it.
std::unique_ptr<Search> NewPortfolio(const ConstraintModel& model, const RunOptions& options);

// For any model.
TacticPtr NewAnnealing(Tally& tally, double claim);
TacticPtr NewWeighting(Tally& tally);

// `cnf` is the model's, or null to have it encoded here.
TacticPtr NewProver(Tally& tally, const Cnf* cnf, uint32_t solution_count);

// For models that are clauses over their own variables.
TacticPtr NewFocusedWalk(Tally& tally, const ClauseIndex& index);
TacticPtr NewClauseWeighting(Tally& tally, const ClauseIndex& index);

// Each is null unless the whole model has its shape.
TacticPtr NewColouring(Tally& tally);
TacticPtr NewAssignmentSearch(Tally& tally);
TacticPtr NewKicks(Tally& tally);

// Tries every assignment, if they are few enough, and concludes.
bool FitsEnumeration(const ConstraintModel& model, const Choices& choices);
Task<> Enumerate(Tally& tally);

}  // namespace harmonium::constraints
