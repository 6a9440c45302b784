#pragma once

#include "core/base/tuning.h"

namespace harmonium::constraints {

// Each tactic's share of a round beside the others', before their progress is weighed. A formula
// counts as random if it has hardly any clauses of two literals.
struct Claims {
  static constexpr const char* kName = "portfolio.claims";

  // On any model. Weighting is at its best in finding a first feasible answer.
  OURS(double, annealing, 1);
  OURS(double, weighting_until_feasible, 1);
  OURS(double, weighting, 0.15);

  // Where the whole model has the shape that each was made for.
  OURS(double, quadratic_assignment, 1);
  OURS(double, colouring, 4);
  OURS(double, cost_tables, 4);

  // On a model that is clauses over its own variables.
  OURS(double, annealing_on_clauses, 0.25);
  OURS(double, clause_weighting, 1);
  OURS(double, clause_weighting_on_random, 0.02);
  OURS(double, walk, 0.1);
  OURS(double, walk_on_random, 1);

  // Clause learning: on clauses with no costs, on any other model until there is an answer, and
  // after that for the lower bound.
  OURS(double, prover_on_clauses, 8);
  OURS(double, prover_until_feasible, 3);
  OURS(double, prover_of_bounds, 0.7);

  // On a random formula its claim grows with the work done, from the first to one of the others.
  OURS(double, prover_on_random_at_first, 0.01);
  OURS(double, prover_on_small_random, 6);
  OURS(double, prover_on_large_random, 1);
};
inline const Claims kClaims;

}  // namespace harmonium::constraints
