#pragma once

#include "core/anneal/strand.h"
#include "core/tour/model/model.h"

// The problems that can be solved with a proof.
namespace harmonium::tour {

bool FitsHeldKarp(const TourModel& model);

// Reports the best routes, if there are any, and ends the run.
Task<> SolveByHeldKarp(const TourModel& model, Strand& strand);

// If the stops lie on a line and that settles the problem, reports the route and ends the run.
Task<bool> SolveIfOnALine(const TourModel& model, Strand& strand);

}  // namespace harmonium::tour
