#pragma once

#include "core/anneal/schedule.h"
#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

// Fits a schedule to what single flips cost at a local minimum. Bounds from the weights alone
// start far too hot, above all where penalties cancel each other.
Task<Schedule> FitCooling(const Ising& ising, const Spins& minimum, Pace& pace);

}  // namespace harmonium::quadratic
